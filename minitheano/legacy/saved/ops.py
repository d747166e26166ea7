"""The table of Theano's ops, by class name.

An entry is given the saved op, which holds its stored attributes, and the node's inputs. It builds
the same result from our ops. Where Theano's versions differ, as when an axis moved from the inputs
into the op, the entry takes either form.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import minitheano.tensor as T
from minitheano.autodiff.forward import Lop
from minitheano.autodiff.undefined import undefined_grad
from minitheano.control.branches.ifelse import ifelse
from minitheano.graph.indexing import subtensor
from minitheano.graph.node import Apply
from minitheano.graph.shapes import DimShuffle
from minitheano.graph.traverse import leaves
from minitheano.graph.types import TensorType
from minitheano.graph.variables import Constant, Variable
from minitheano.legacy.saved.loops import loop
from minitheano.ops.elementwise.identities import disconnected_grad, identity, zero_grad
from minitheano.ops.elementwise.probes import Print, grad_clip, grad_scale
from minitheano.ops.nnet import convolution_calls as convolutions
from minitheano.ops.nnet.pooling_calls import pool_2d, pool_3d
from minitheano.ops.random.from_uniform import count_hits
from minitheano.ops.random.mrg31k3p import MRGUniform
from minitheano.ops.random.sampling import Draw
from minitheano.ops.shapes.lengths import as_lengths
from minitheano.pickling.untranslated import Untranslated

_UNKNOWN = "it has no such op"


def translated(op: Any, inputs: list[Any], wanted: TensorType | None = None) -> list[Any]:
    """The outputs of `op` on `inputs`. `wanted` is the type that Theano gave to one of them."""
    if not hasattr(op, "saved_as"):  # the user's own class, which the pickle has found
        results = op(*inputs, return_list=True)
    elif _name(op) == "Elemwise" or _name(op) in ENTRYWISE:
        results = _entrywise(getattr(op, "scalar_op", op), inputs, wanted)
    elif _name(op) in OPS:
        results = OPS[_name(op)](op, *inputs)
    else:
        raise NotImplementedError(_UNKNOWN)
    return list(results) if isinstance(results, list | tuple) else [results]


def equivalent(op: Any) -> Callable[..., Any]:
    """Our function for an op that a model holds outside its graph, such as its activation."""
    name = _name(op.scalar_op if _name(op) == "Elemwise" else op)
    unknown = Untranslated(op.saved_as, "outside a graph, it translates only the plain ops")
    return ENTRYWISE.get(name) or PLAIN.get(name) or unknown


def _name(saved: Any) -> str:
    return type(saved).__name__


def _fixed(x: Any) -> Any:
    """The Python value of an input that we need while building, such as an axis."""
    if not isinstance(x, Variable):
        return x
    if not all(isinstance(leaf, Constant) for leaf in leaves([x])):
        raise NotImplementedError(f"its argument {x} is not a constant")
    return (x.data if isinstance(x, Constant) else x.eval()).tolist()


# Theano's `Elemwise` applies a scalar op to each entry. Most of those are named as the function is.

_NAMED_ALIKE = """Add Sub Mul Mod Pow Neg Sgn Inv Sqr Sqrt Exp Exp2 Expm1 Log Log2 Log10 Log1p Sin
    Cos Tan Sinh Cosh Tanh ArcSin ArcCos ArcTan ArcTan2 ArcSinh ArcCosh ArcTanh Deg2Rad Rad2Deg Ceil
    Floor Trunc LT GT LE GE EQ NEQ XOR Invert IsNan IsInf Maximum Minimum Clip Switch Second Erf
    Erfc Erfinv Erfcinv Erfcx Gamma GammaLn Psi J0 J1 I0 I1"""

ENTRYWISE: dict[str, Callable[..., Variable]] = {
    **{name: getattr(T, name.lower()) for name in _NAMED_ALIKE.split() if name.lower() in vars(T)},
    "TrueDiv": T.true_div,
    "IntDiv": T.int_div,
    "Abs": T.abs_,
    "AND": T.and_,
    "OR": T.or_,
    "RoundHalfToEven": T.round_half_to_even,
    "RoundHalfAwayFromZero": T.round_half_away_from_zero,
    "TriGamma": T.tri_gamma,
    "ScalarSigmoid": T.nnet.sigmoid,
    "ScalarSoftplus": T.nnet.softplus,
    "ScalarSoftsign": T.nnet.softsign,
    "XlogX": T.xlogx.xlogx,
    "XlogY0": T.xlogx.xlogy0,
    "BNComposite": lambda x, mean, std, scale, shift: (x - mean) / std * scale + shift,
    "Identity": identity,
}


def _entrywise(op: Any, inputs: list[Variable], wanted: TensorType | None) -> Variable:
    """Computes in the dtype that Theano chose, whatever `floatX` is now."""
    if _name(op) == "Cast":
        return T.cast(inputs[0], op.o_type.dtype)
    if _name(op) not in ENTRYWISE or wanted is None:
        raise NotImplementedError(_UNKNOWN)
    operands = list(map(_unpadded, inputs))
    if wanted.dtype != "bool" and (wanted.is_float or wanted.dtype != "int8"):
        first = 1 if _name(op) in ("Switch", "Second") else 0  # a condition, or only a shape
        operands[first:] = [T.cast(x, wanted.dtype) for x in operands[first:]]
    return ENTRYWISE[_name(op)](*operands)


def _unpadded(x: Variable) -> Variable:
    """Theano pads the 1 of `1 - p` with axes. Our stable forms look for the bare number."""
    if x.owner and isinstance(x.owner.op, DimShuffle):
        (source,) = x.owner.inputs
        if isinstance(source, Constant) and source.ndim == 0:
            return source
    return x


def _reduction(op: Any, x: Variable) -> Variable:
    kind = _name(op.scalar_op)
    if kind in ("Add", "Mul"):
        total = T.sum if kind == "Add" else T.prod
        return total(x, op.axis, dtype=getattr(op, "dtype", None))
    reductions: dict[str, Any] = {"Maximum": T.max, "Minimum": T.min, "AND": T.all, "OR": T.any}
    return reductions[kind](x, op.axis)


def _axes(op: Any, given: Sequence[Any]) -> Any:
    return _fixed(given[0]) if given else op.axis


# Indexing. `idx_list` is the subscript, with a type wherever one of the inputs goes.


def _part(op: Any, x: Variable, indices: Sequence[Any]) -> Variable:
    remaining = iter(indices)

    def filled(entry: Any) -> Any:
        if isinstance(entry, slice):
            return slice(filled(entry.start), filled(entry.stop), filled(entry.step))
        return entry if isinstance(entry, int | np.integer | None) else next(remaining)

    return subtensor(x, tuple(map(filled, op.idx_list) if hasattr(op, "idx_list") else indices))


def _read(op: Any, x: Variable, *indices: Any) -> Variable:
    return _part(op, x, indices)


def _write(op: Any, x: Variable, y: Variable, *indices: Any) -> Variable:
    write = T.set_subtensor if op.set_instead_of_inc else T.inc_subtensor
    return write(_part(op, x, indices), y)


def _vector(op: Any, *entries: Variable) -> Variable:
    return T.stack(list(entries)) if entries else T.zeros((0,), op.dtype)


def _diagonal_matrix(op: Any, x: Variable) -> Variable:
    if x.ndim != 1 or getattr(op, "axis1", 0) != 0:
        raise NotImplementedError("it fills the diagonals of several matrices, or of a transpose")
    return T.diag(x, getattr(op, "offset", 0))


# Neural networks.


def _filtering(op: Any) -> dict[str, Any]:
    """The options of a convolution, with defaults for those that older versions lacked."""
    later = {"filter_dilation": (1,) * len(op.subsample), "num_groups": 1}
    options = {key: getattr(op, key, default) for key, default in later.items()}
    options |= {key: getattr(op, key) for key in ("border_mode", "subsample", "filter_flip")}
    return options | ({"unshared": True} if getattr(op, "unshared", False) else {})


def _to_images(op: Any, filters: Variable, maps: Variable, pixels: Variable) -> Variable:
    shape = None, None, pixels[0], pixels[1]
    return convolutions.conv2d_grad_wrt_inputs(maps, filters, shape, **_filtering(op))


def _to_filters(op: Any, images: Variable, maps: Variable, size: Variable) -> Variable:
    shape = None, None, size[0], size[1]
    return convolutions.conv2d_grad_wrt_weights(images, maps, shape, **_filtering(op))


def _old_convolution(op: Any, images: Variable, filters: Variable) -> Variable:
    for stored, logical in (op.imshp, op.imshp_logical), (op.kshp, op.kshp_logical):
        if stored and logical and tuple(stored) != tuple(logical):
            raise NotImplementedError("it is the gradient of a convolution with strides")
    return convolutions.conv2d(images, filters, border_mode=op.out_mode, subsample=(op.dx, op.dy))


def _pool(op: Any, x: Variable, *window: Variable) -> Variable:
    if window:
        size, stride, pad = map(_fixed, window)
    else:
        size, stride, pad = op.ds, getattr(op, "st", None), getattr(op, "padding", (0, 0))
    pool = pool_3d if len(size) == 3 else pool_2d
    return pool(x, size, op.ignore_border, stride, pad, getattr(op, "mode", "max"))


def _unpool(op: Any, x: Variable, g: Variable, *window: Variable) -> Any:
    return Lop(_pool(op, x, *window), x, g)


def _normalised(op: Any, x: Variable, *operands: Variable) -> list[Variable]:
    """Batch normalisation. The running mean and variance are optional."""
    scale, shift, epsilon, rate, *running = operands
    mean, variance = x.mean(op.axes, keepdims=True), x.var(op.axes, keepdims=True)
    precision = T.inv(T.sqrt(variance + epsilon))
    count = T.cast(x.size // scale.size, x.dtype)
    latest = mean, variance * count / (count - 1)
    averages = [old + rate * (new - old) for old, new in zip(running, latest, strict=False)]
    return [(x - mean) * precision * scale + shift, mean, precision, *averages]


def _normalised_gradient(op: Any, x: Variable, g: Variable, *operands: Variable) -> list[Variable]:
    """By the values, the scale and the shift."""
    scale, mean, precision, _ = operands
    z = (x - mean) * precision
    centred = g - g.mean(op.axes, keepdims=True) - z * (g * z).mean(op.axes, keepdims=True)
    sums = [share.sum(op.axes, keepdims=True) for share in (g * z, g)]
    return [scale * precision * centred, *sums]


def _softmax_gradient(g: Variable, p: Variable) -> Variable:
    return (g - (g * p).sum(-1, keepdims=True)) * p


def _crossentropy_gradient(g: Variable, p: Variable, labels: Variable) -> Variable:
    chosen = T.arange(labels.shape[0]), labels
    return T.set_subtensor(T.zeros_like(p)[chosen], -g / p[chosen])


# Random draws. Each gives the generator's next state, and the values.


def _draw(op: Any, state: Variable, size: Variable, *parameters: Variable) -> Sequence[Variable]:
    fn, type, _, added = vars(op).get("state") or (op.fn, op.outtype, None, op.ndim_added)
    name = fn if isinstance(fn, str) else fn.__name__.removesuffix("_helper")
    if name == "random_integers":
        name, parameters = "randint", (parameters[0], T.cast(parameters[1], "int64") + 1)
    elif name == "binomial":
        parameters = T.cast(parameters[0], "int64"), parameters[1]
    elif name not in ("uniform", "normal", "poisson", "permutation", "multinomial"):
        raise NotImplementedError(f"it draws by {name}")
    lengths = as_lengths(size, type.ndim - added) if type.ndim > added else []
    return Apply(Draw(name, len(parameters), type.dtype), [state, *parameters, *lengths]).outputs


def _mrg_uniform(op: Any, state: Variable, size: Variable) -> Sequence[Variable]:
    type = op.output_type
    lengths = as_lengths(size, type.ndim) if type.ndim else []
    return Apply(MRGUniform(type.dtype), [state, *lengths]).outputs


def _hits(op: Any, chances: Variable, darts: Variable, trials: Any = 1) -> Variable:
    return count_hits(chances, darts.reshape((trials, chances.shape[0])))


def _unchanged(x: Variable) -> Variable:
    """For an op that changes only the type, which every translation is given afterwards."""
    return x


def _ignoring_the_op(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda op, *inputs: function(*inputs)


# These ops have no attribute that matters.
PLAIN: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(["ScalarFromTensor", "TensorFromScalar", "Rebroadcast"], _unchanged),
    **dict.fromkeys(["HostFromGpu", "GpuFromHost", "GpuToGpu", "GpuContiguous"], _unchanged),
    **dict.fromkeys(["ViewOp", "DeepCopyOp", "OutputGuard"], identity),
    **dict.fromkeys(["ZeroGrad", "ConsiderConstant"], zero_grad),
    "UndefinedGrad": undefined_grad,
    "DisconnectedGrad": disconnected_grad,
    "Shape": T.shape,
    "SpecifyShape": T.specify_shape,
    "Alloc": T.alloc,
    "MakeSlice": slice,
    "Dot": T.dot,
    "BatchedDot": T.batched_dot,
    "MatrixInverse": T.nlinalg.matrix_inverse,
    "Det": T.nlinalg.det,
    "FillDiagonal": T.fill_diagonal,
    "AbstractBatchNormInference": lambda x, scale, shift, mean, variance, epsilon: (
        (x - mean) * scale / T.sqrt(variance + epsilon) + shift
    ),
    "Softmax": T.nnet.softmax,
    "LogSoftmax": T.nnet.logsoftmax,
    "SoftmaxWithBias": T.nnet.softmax_with_bias,
    "SoftmaxGrad": _softmax_gradient,
    "CrossentropyCategorical1Hot": T.nnet.categorical_crossentropy,
    "CrossentropyCategorical1HotGrad": _crossentropy_gradient,
}

OPS: dict[str, Callable[..., Any]] = {
    **{name: _ignoring_the_op(function) for name, function in PLAIN.items()},
    "Cast": lambda op, x: T.cast(x, op.o_type.dtype),
    "DimShuffle": lambda op, x: x.dimshuffle(*op.new_order),
    "Shape_i": lambda op, x: x.shape[op.i],
    "Reshape": lambda op, x, shape: T.reshape(x, shape, op.ndim),
    "Flatten": lambda op, x: T.flatten(x, op.outdim),
    "MakeVector": _vector,
    "Join": lambda op, axis, *parts: T.join(_fixed(axis), *parts),
    "Split": lambda op, x, axis, sizes: T.split(x, sizes, op.len_splits, _fixed(axis)),
    "RepeatOp": lambda op, x, repeats: T.repeat(x, repeats, op.axis),
    "AllocEmpty": lambda op, *lengths: T.zeros(lengths, op.dtype),
    "ARange": lambda op, start, stop, step: T.arange(start, stop, step, op.dtype),
    "Eye": lambda op, n, m, k: T.eye(n, m, _fixed(k), op.dtype),
    "Tri": lambda op, n, m, k: T.tri(n, m, _fixed(k), op.dtype),
    "AllocDiag": _diagonal_matrix,
    "ExtractDiag": lambda op, x: T.diagonal(
        x, getattr(op, "offset", 0), getattr(op, "axis1", 0), getattr(op, "axis2", 1)
    ),
    **dict.fromkeys(["Subtensor", "AdvancedSubtensor", "AdvancedSubtensor1"], _read),
    **dict.fromkeys(["IncSubtensor", "AdvancedIncSubtensor", "AdvancedIncSubtensor1"], _write),
    "AdvancedBooleanSubtensor": _read,
    "AdvancedBooleanIncSubtensor": _write,
    "Nonzero": lambda op, x: T.stack(list(T.nonzero(x))),
    **dict.fromkeys(["Sum", "Prod", "All", "Any", "CAReduce", "CAReduceDtype"], _reduction),
    "Mean": lambda op, x: T.mean(x, op.axis),
    "MaxAndArgmax": lambda op, x, *axis: T.max_and_argmax(x, _axes(op, axis)),
    "Argmax": lambda op, x, *axis: T.argmax(x, _axes(op, axis)),
    "CumOp": lambda op, x: (T.cumsum if op.mode == "add" else T.cumprod)(x, op.axis),
    "DiffOp": lambda op, x: T.extra_ops.diff(x, op.n, op.axis),
    "Cholesky": lambda op, a: T.slinalg.Cholesky(op.lower)(a),
    "Solve": lambda op, a, b: T.slinalg.Solve(op.A_structure)(a, b),
    "CumsumOp": lambda op, x: T.cumsum(x, op.axis),
    "CumprodOp": lambda op, x: T.cumprod(x, op.axis),
    "SortOp": lambda op, x, axis: T.sort(x, _fixed(axis)),
    "ArgSortOp": lambda op, x, axis: T.argsort(x, _fixed(axis)),
    "GradClip": lambda op, x: grad_clip(x, op.clip_lower_bound, op.clip_upper_bound),
    "GradScale": lambda op, x: grad_scale(x, op.multiplier),
    "Print": lambda op, x: Print(op.message, op.attrs)(x),
    "AbstractConv2d": lambda op, *inputs: convolutions.conv2d(*inputs, **_filtering(op)),
    "AbstractConv3d": lambda op, *inputs: convolutions.conv3d(*inputs, **_filtering(op)),
    "AbstractConv2d_gradInputs": _to_images,
    "AbstractConv2d_gradWeights": _to_filters,
    "AbstractBatchNormTrain": _normalised,
    "AbstractBatchNormTrainGrad": _normalised_gradient,
    "ConvOp": _old_convolution,
    **dict.fromkeys(["Pool", "DownsampleFactorMax"], _pool),
    **dict.fromkeys(
        ["MaxPoolGrad", "DownsampleFactorMaxGrad"],
        lambda op, x, pooled, g, *window: _unpool(op, x, g, *window),
    ),
    "AveragePoolGrad": _unpool,
    "RandomFunction": _draw,
    "mrg_uniform": _mrg_uniform,
    "MultinomialFromUniform": _hits,
    "IfElse": lambda op, test, *both: ifelse(test, both[: op.n_outs], both[op.n_outs :]),
    "Scan": loop,
}
