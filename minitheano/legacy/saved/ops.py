"""How to build each of Theano's ops from ours.

Three tables list Theano's ops by class name. `ENTRYWISE` has the ops that act on each entry, such
as `Add`. `PLAIN` has the ops that depend only on their inputs. `OPS` has those too, and all the
others. A function in `OPS` is given the *record* of the op, and then the inputs of the node. A
record is an object that holds the attributes from the pickle, such as `axis`: see `records.py`.

Theano's versions stored some ops differently. An axis, for example, moved from the inputs into the
op. The function then accepts either form.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from minitheano.autodiff.forward import Lop
from minitheano.autodiff.undefined import undefined_grad
from minitheano.control.branches import ifelse
from minitheano.graph import arithmetic as basic
from minitheano.graph.elementwise import cast
from minitheano.graph.indexing import subtensor
from minitheano.graph.node import Apply
from minitheano.graph.shapes import DimShuffle, dimshuffle, fill
from minitheano.graph.traverse import leaves
from minitheano.graph.types import TensorType
from minitheano.graph.variables import Constant, Variable, as_variable
from minitheano.legacy.queries import shape_i
from minitheano.legacy.saved.loops import loop
from minitheano.ops.arguments import listed
from minitheano.ops.elementwise import arithmetic, functions, logic, special
from minitheano.ops.elementwise.identities import disconnected_grad, identity, zero_grad
from minitheano.ops.elementwise.probes import Print, grad_clip, grad_scale
from minitheano.ops.linalg.equations import Cholesky, Solve
from minitheano.ops.linalg.matrices import det, matrix_inverse
from minitheano.ops.linalg.products import batched_dot, dot
from minitheano.ops.nnet import convolution_calls as convolutions
from minitheano.ops.nnet.activations import (
    categorical_crossentropy,
    logsoftmax,
    sigmoid,
    softmax,
    softplus,
    softsign,
)
from minitheano.ops.nnet.layers import batch_normalization_train, softmax_with_bias
from minitheano.ops.nnet.pooling_calls import pool_2d, pool_3d
from minitheano.ops.random.from_uniform import count_hits
from minitheano.ops.random.mrg31k3p import MRGUniform
from minitheano.ops.random.sampling import Draw
from minitheano.ops.reductions import statistics
from minitheano.ops.reductions.running import cumprod, cumsum, diff
from minitheano.ops.reductions.sorting import argsort, nonzero, sort
from minitheano.ops.reductions.statistics import argmax, max_and_argmax
from minitheano.ops.shapes.broadcasting import shape
from minitheano.ops.shapes.creation import alloc, arange, eye, tri, zeros
from minitheano.ops.shapes.diagonals import diag, diagonal, fill_diagonal
from minitheano.ops.shapes.filling import zeros_like
from minitheano.ops.shapes.indexing import inc_subtensor, set_subtensor
from minitheano.ops.shapes.joining import join, stack
from minitheano.ops.shapes.lengths import as_lengths
from minitheano.ops.shapes.repeating import repeat, split
from minitheano.ops.shapes.reshaping import flatten, reshape, specify_shape
from minitheano.ops.traits import made_from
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
    return listed(results)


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


# Theano's `Elemwise` applies a scalar op to each entry. Most scalar ops are named like our function
# for them, apart from capitals and underscores: `TrueDiv` is `true_div`.

_NAMED_ALIKE = """Add Sub Mul TrueDiv IntDiv Mod Neg Abs Sgn Inv Sqr Sqrt Exp Exp2 Expm1 Log Log2
    Log10 Log1p Sin Cos Tan Sinh Cosh Tanh ArcSin ArcCos ArcTan ArcTan2 ArcSinh ArcCosh ArcTanh
    Deg2Rad Rad2Deg Ceil Floor Trunc RoundHalfToEven RoundHalfAwayFromZero LT GT LE GE EQ NEQ AND OR
    XOR Invert IsNan IsInf Maximum Minimum Clip Switch Erf Erfc Erfinv Erfcinv Erfcx Gamma GammaLn
    Psi TriGamma XlogX XlogY0"""
_FUNCTIONS = {
    name.replace("_", ""): function
    for module in (basic, functions, special, logic, arithmetic)
    for name, function in vars(module).items()
    if not name.startswith("_")
}

ENTRYWISE: dict[str, Callable[..., Variable]] = {
    **{name: _FUNCTIONS[name.lower()] for name in _NAMED_ALIKE.split()},
    "Pow": basic.power,
    "Second": fill,
    "ScalarSigmoid": sigmoid,
    "ScalarSoftplus": softplus,
    "ScalarSoftsign": softsign,
    "BNComposite": lambda x, mean, std, scale, shift: (x - mean) / std * scale + shift,
    "Identity": identity,
}


def _entrywise(op: Any, inputs: list[Variable], wanted: TensorType | None) -> Variable:
    """Apply a scalar op entrywise, in the dtype that Theano chose, whatever `floatX` is now."""
    if _name(op) == "Cast":
        return OPS["Cast"](op, *inputs)
    if _name(op) not in ENTRYWISE or wanted is None:
        raise NotImplementedError(_UNKNOWN)
    operands = list(map(_unpadded, inputs))
    if wanted.dtype not in ("bool", "int8"):  # a comparison gives these, whatever it compares
        first = 1 if _name(op) in ("Switch", "Second") else 0  # its first operand is no value
        operands[first:] = [cast(x, wanted.dtype) for x in operands[first:]]
    return ENTRYWISE[_name(op)](*operands)


def _unpadded(x: Variable) -> Variable:
    """`x` without the axes that Theano added to a constant, such as the 1 in `1 - p`.

    The rewrites in `compiler/rewrites/stability.py` recognise only a scalar 1.
    """
    for source in made_from(x, DimShuffle):
        if isinstance(source, Constant) and source.ndim == 0:
            return source
    return x


def _reduction(op: Any, x: Variable) -> Variable:
    kind = _name(op.scalar_op)
    names = {
        "Add": "sum",
        "Mul": "prod",
        "Maximum": "max",
        "Minimum": "min",
        "AND": "all",
        "OR": "any",
    }
    options = {"dtype": getattr(op, "dtype", None)} if kind in ("Add", "Mul") else {}
    return getattr(statistics, names[kind])(x, op.axis, **options)


def _axes(op: Any, given: Sequence[Any]) -> Any:
    """The axes of a reduction, which older versions gave as an input."""
    return _fixed(given[0]) if given else op.axis


# Indexing. `op.idx_list` is what stood between the brackets. Where that was a variable, it holds a
# placeholder, and the variable is the node's next input.


def _read(op: Any, x: Variable, *indices: Any) -> Variable:
    remaining = iter(indices)

    def filled(entry: Any) -> Any:
        if isinstance(entry, slice):
            return slice(filled(entry.start), filled(entry.stop), filled(entry.step))
        return entry if isinstance(entry, int | np.integer | None) else next(remaining)

    return subtensor(x, tuple(map(filled, op.idx_list) if hasattr(op, "idx_list") else indices))


def _write(op: Any, x: Variable, y: Variable, *indices: Any) -> Variable:
    write = set_subtensor if op.set_instead_of_inc else inc_subtensor
    return write(_read(op, x, *indices), y)


def _vector(op: Any, *entries: Variable) -> Variable:
    return stack(list(entries)) if entries else zeros((0,), op.dtype)


def _diagonal_matrix(op: Any, x: Variable) -> Variable:
    if x.ndim != 1 or getattr(op, "axis1", 0) != 0:
        raise NotImplementedError("it fills the diagonals of several matrices, or of a transpose")
    return diag(x, getattr(op, "offset", 0))


# Neural networks.


def _filtering(op: Any) -> dict[str, Any]:
    """The options that a saved convolution has. Older versions of Theano had fewer."""
    keys = "border_mode", "subsample", "filter_flip", "filter_dilation", "num_groups"
    return {k: value for k, value in vars(op).items() if k in keys or (k == "unshared" and value)}


def _convolution_gradient(kind: Any) -> Callable[..., Any]:
    return lambda op, *inputs: kind(**_filtering(op))(*inputs)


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
    """The gradient of a pooling of `x`, given the gradient `g` of its result."""
    return Lop(_pool(op, x, *window), x, g)


def _normalised(op: Any, x: Variable, scale: Variable, shift: Variable, *rest: Any) -> Any:
    """Batch normalisation. `rest` is epsilon, a rate, and perhaps two running averages."""
    return batch_normalization_train(x, scale, shift, op.axes, *rest)


def _normalised_gradient(op: Any, x: Variable, g: Variable, scale: Variable, *rest: Any) -> Any:
    """The gradients of batch normalisation by the values, by the scale and by the shift."""
    operands = [identity(x), identity(scale), zeros_like(scale)]
    return Lop(_normalised(op, *operands, rest[-1])[0], operands, g)


def _softmax_gradient(g: Variable, p: Variable) -> Variable:
    return (g - (g * p).sum(-1, keepdims=True)) * p


def _crossentropy_gradient(g: Variable, p: Variable, labels: Variable) -> Variable:
    chosen = arange(labels.shape[0]), labels
    return set_subtensor(zeros_like(p)[chosen], -g / p[chosen])


# Random draws. Each gives the generator's next state, and the values.


def _draw(op: Any, state: Variable, size: Variable, *parameters: Variable) -> Sequence[Variable]:
    fn, type, _, added = vars(op).get("state") or (op.fn, op.outtype, None, op.ndim_added)
    name = fn if isinstance(fn, str) else fn.__name__.removesuffix("_helper")
    if name == "random_integers":
        name, parameters = "randint", (parameters[0], cast(parameters[1], "int64") + 1)
    elif name == "binomial":
        parameters = cast(parameters[0], "int64"), parameters[1]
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


def _calling(function: Callable[..., Any], *attributes: str) -> Callable[..., Any]:
    """An entry for `OPS`: call `function` with the inputs, and then these attributes of the op."""
    return lambda op, *inputs: function(*inputs, *(getattr(op, name) for name in attributes))


# These ops depend only on their inputs.
PLAIN: dict[str, Callable[..., Any]] = {
    # These change only the type, and `records.py` gives every result its stored type anyway.
    "ScalarFromTensor": as_variable,
    "TensorFromScalar": as_variable,
    "Rebroadcast": as_variable,
    "HostFromGpu": as_variable,
    "GpuFromHost": as_variable,
    "GpuToGpu": as_variable,
    "GpuContiguous": as_variable,
    "ViewOp": identity,
    "DeepCopyOp": identity,
    "OutputGuard": identity,
    "ZeroGrad": zero_grad,
    "ConsiderConstant": zero_grad,
    "UndefinedGrad": undefined_grad,
    "DisconnectedGrad": disconnected_grad,
    "Shape": shape,
    "SpecifyShape": specify_shape,
    "Alloc": alloc,
    "MakeSlice": slice,
    "Dot": dot,
    "BatchedDot": batched_dot,
    "MatrixInverse": matrix_inverse,
    "Det": det,
    "FillDiagonal": fill_diagonal,
    "AbstractBatchNormInference": lambda x, scale, shift, mean, variance, epsilon: (
        (x - mean) * scale / functions.sqrt(variance + epsilon) + shift
    ),
    "Softmax": softmax,
    "LogSoftmax": logsoftmax,
    "SoftmaxWithBias": softmax_with_bias,
    "SoftmaxGrad": _softmax_gradient,
    "CrossentropyCategorical1Hot": categorical_crossentropy,
    "CrossentropyCategorical1HotGrad": _crossentropy_gradient,
}

OPS: dict[str, Callable[..., Any]] = {
    **{name: _calling(function) for name, function in PLAIN.items()},
    "Cast": lambda op, x: cast(x, op.o_type.dtype),
    "DimShuffle": _calling(dimshuffle, "new_order"),
    "Shape_i": _calling(shape_i, "i"),
    "Reshape": _calling(reshape, "ndim"),
    "Flatten": _calling(flatten, "outdim"),
    "MakeVector": _vector,
    "Join": lambda op, axis, *parts: join(_fixed(axis), *parts),
    "Split": lambda op, x, axis, sizes: split(x, sizes, op.len_splits, _fixed(axis)),
    "RepeatOp": _calling(repeat, "axis"),
    "AllocEmpty": lambda op, *lengths: zeros(lengths, op.dtype),
    "ARange": _calling(arange, "dtype"),
    "Eye": lambda op, n, m, k: eye(n, m, _fixed(k), op.dtype),
    "Tri": lambda op, n, m, k: tri(n, m, _fixed(k), op.dtype),
    "AllocDiag": _diagonal_matrix,
    "ExtractDiag": lambda op, x: diagonal(
        x, getattr(op, "offset", 0), getattr(op, "axis1", 0), getattr(op, "axis2", 1)
    ),
    "Subtensor": _read,
    "AdvancedSubtensor": _read,
    "AdvancedSubtensor1": _read,
    "IncSubtensor": _write,
    "AdvancedIncSubtensor": _write,
    "AdvancedIncSubtensor1": _write,
    "AdvancedBooleanSubtensor": _read,
    "AdvancedBooleanIncSubtensor": _write,
    "Nonzero": lambda op, x: stack(list(nonzero(x))),
    **dict.fromkeys(["Sum", "Prod", "All", "Any", "CAReduce", "CAReduceDtype"], _reduction),
    "Mean": _calling(statistics.mean, "axis"),
    "MaxAndArgmax": lambda op, x, *axis: max_and_argmax(x, _axes(op, axis)),
    "Argmax": lambda op, x, *axis: argmax(x, _axes(op, axis)),
    "CumOp": lambda op, x: (cumsum if op.mode == "add" else cumprod)(x, op.axis),
    "DiffOp": _calling(diff, "n", "axis"),
    "Cholesky": lambda op, a: Cholesky(op.lower)(a),
    "Solve": lambda op, a, b: Solve(op.A_structure)(a, b),
    "CumsumOp": _calling(cumsum, "axis"),
    "CumprodOp": _calling(cumprod, "axis"),
    "SortOp": lambda op, x, axis: sort(x, _fixed(axis)),
    "ArgSortOp": lambda op, x, axis: argsort(x, _fixed(axis)),
    "GradClip": _calling(grad_clip, "clip_lower_bound", "clip_upper_bound"),
    "GradScale": _calling(grad_scale, "multiplier"),
    "Print": lambda op, x: Print(op.message, op.attrs)(x),
    "AbstractConv2d": lambda op, *inputs: convolutions.conv2d(*inputs, **_filtering(op)),
    "AbstractConv3d": lambda op, *inputs: convolutions.conv3d(*inputs, **_filtering(op)),
    "AbstractConv2d_gradInputs": _convolution_gradient(convolutions.AbstractConv2d_gradInputs),
    "AbstractConv2d_gradWeights": _convolution_gradient(convolutions.AbstractConv2d_gradWeights),
    "AbstractBatchNormTrain": _normalised,
    "AbstractBatchNormTrainGrad": _normalised_gradient,
    "ConvOp": _old_convolution,
    "Pool": _pool,
    "DownsampleFactorMax": _pool,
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
