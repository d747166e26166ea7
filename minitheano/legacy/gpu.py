"""Stand-ins that let a program written for a GPU run on the CPU.

A question such as `dnn_available()` is answered with False. A function that moves an array to or
from the GPU returns the array. Calls to cuDNN, NVIDIA's library for neural networks, are computed
by our own convolution and pooling ops.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

from minitheano.graph.types import Operand
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.arguments import check_choice
from minitheano.ops.nnet import convolution_calls as calls
from minitheano.ops.nnet.layers import batch_normalization_test, batch_normalization_train
from minitheano.ops.nnet.pooling_calls import pool_2d, pool_3d
from minitheano.ops.shapes.creation import zeros
from minitheano.ops.shapes.lengths import as_lengths


class _Unavailable:
    """A question about the GPU. Programs call it, and print its `msg` if the answer is no."""

    msg = "minitheano computes with NumPy, on the CPU."

    def __call__(self, context_name: str | None = None) -> bool:
        return False


dnn_available = dnn_present = _Unavailable()


def use(
    device: str,
    force: bool = False,
    default_to_move_computation_to_gpu: bool = True,
    move_shared_to_gpu: bool = True,
    preallocate: Any = None,
    *older: Any,
    **named: Any,
) -> None:
    """Ask for a device. Nothing happens: the program goes on with the CPU.

    >>> theano.sandbox.cuda.use("gpu0")
    >>> theano.config.device
    'cpu'
    """


def in_place(x: Operand, context_name: str | None = None) -> Variable:
    """Return `x`. This stands for every function that moved or rearranged an array for the GPU.

    >>> theano.sandbox.cuda.basic_ops.gpu_contiguous([1, 2]).eval()
    array([1, 2])
    """
    return as_variable(x)


def transfer_op(context_name: str | None = None) -> Callable[[Operand], Variable]:
    """Stands for the class of an op that moves an array, as in `HostFromGpu()(x)`.

    >>> theano.sandbox.cuda.basic_ops.HostFromGpu()([1, 2]).eval()
    array([1, 2])
    """
    return in_place


def infer_context_name(*vars: Variable) -> None:
    """The name of the GPU that holds these variables, which is None by default.

    >>> theano.gpuarray.basic_ops.infer_context_name(T.vector()) is None
    True
    """


def GpuAllocEmpty(dtype: Any = "float32", context_name: str | None = None) -> Callable[..., Any]:
    """An op that makes room for a result, given its lengths. Here the entries are zeros.

    >>> theano.gpuarray.basic_ops.GpuAllocEmpty("int8", None)(2).eval()
    array([0, 0], dtype=int8)
    """
    return lambda *shape: zeros(shape, dtype)


def gpu_alloc_empty(*shape: Operand) -> Variable:
    """Room for a float32 result. Here the entries are zeros.

    >>> theano.sandbox.cuda.basic_ops.gpu_alloc_empty(2, 3).eval().shape
    (2, 3)
    """
    return zeros(shape, "float32")


# Theano's calls to cuDNN. The arguments `direction_hint`, `workmem`, `algo` and `inplace` chose
# among its algorithms, which all give the same result. `precision` was the dtype of its partial
# sums, which here have the dtype of the operands.


@dataclass
class GpuDnnConvDesc:
    """The settings of a convolution, for `GpuDnnConv`, `GpuDnnConvGradI` and `GpuDnnConvGradW`.

    The mode "conv" flips the filters, and "cross" does not. Here is a transposed convolution,
    written the way that the image generator DCGAN writes it:

    >>> from minitheano.sandbox.cuda import basic_ops, dnn
    >>> out = basic_ops.gpu_alloc_empty(1, 1, 2, 4)
    >>> desc = dnn.GpuDnnConvDesc((0, 0), (2, 2), conv_mode="cross")(out.shape, (1, 1, 2, 2))
    >>> dnn.GpuDnnConvGradI()(np.ones((1, 1, 2, 2)), [[[[1.0, 2.0]]]], out, desc).eval()[0, 0, 0]
    array([1., 1., 2., 2.])
    """

    border_mode: Any
    subsample: Any = (1, 1)
    dilation: Any = (1, 1)
    conv_mode: str = "conv"
    precision: Any = "float32"
    num_groups: int = 1

    def __call__(self, *shapes: Any) -> "GpuDnnConvDesc":
        """cuDNN needed the shapes in advance. We do not, since the operands have them."""
        return self

    def options(self) -> tuple[Any, ...]:
        """The arguments of `conv2d` or `conv3d` that follow its two operands."""
        check_choice("conv_mode", self.conv_mode, ("conv", "cross"))
        stride, dilation = (  # the default (1, 1) must also work for three axes
            1 if tuple(given) == (1, 1) else given for given in (self.subsample, self.dilation)
        )
        flips = self.conv_mode == "conv"
        return None, None, self.border_mode, stride, flips, dilation, self.num_groups


def _maps(images: Operand, filters: Operand, desc: GpuDnnConvDesc) -> Variable:
    """The feature maps: the result of convolving 2-d or 3-d `images` with `filters`."""
    convolve = calls.conv3d if as_variable(images).ndim == 5 else calls.abstract_conv2d
    return convolve(images, filters, *desc.options())


@dataclass
class GpuDnnConv:
    """Called on (images, filters, out, desc), it gives alpha * convolution + beta * out.

    >>> from minitheano.sandbox.cuda import dnn
    >>> x, desc = np.ones((1, 1, 1, 1)), dnn.GpuDnnConvDesc("valid")
    >>> dnn.GpuDnnConv()(x, x, x, desc, alpha=2, beta=3).eval()
    array([[[[5.]]]])
    """

    algo: Any = None
    inplace: bool = False
    num_groups: int = 1  # the descriptor has it too
    workmem: Any = None
    _gradient: ClassVar[Any] = None  # in a subclass: the op for images, and the op for volumes

    def __call__(
        self, a: Operand, b: Operand, out: Operand, desc: Any, alpha: Any = None, beta: Any = None
    ) -> Variable:
        out = as_variable(out)
        if self._gradient:
            op = self._gradient[out.ndim == 5](*desc.options())
            result = op(a, b, as_lengths(out.shape, out.ndim)[2:])
        else:
            result = _maps(a, b, desc)
        result = result if alpha is None else alpha * result
        return result if beta is None else result + beta * out


class GpuDnnConvGradI(GpuDnnConv):
    """Called on (filters, maps, out, desc), it gives the images' gradient, shaped like `out`.

    >>> from minitheano.sandbox.cuda import dnn
    >>> x, out = np.ones((1, 1, 1, 2)), np.empty((1, 1, 1, 3))
    >>> dnn.GpuDnnConvGradI()(x, x, out, dnn.GpuDnnConvDesc("valid")).eval()
    array([[[[1., 2., 1.]]]])
    """

    _gradient = calls.AbstractConv2d_gradInputs, calls.AbstractConv3d_gradInputs


class GpuDnnConvGradW(GpuDnnConv):
    """Called on (images, maps, out, desc), it gives the filters' gradient, shaped like `out`.

    >>> from minitheano.sandbox.cuda import dnn
    >>> x, out = np.ones((1, 1, 1, 2)), np.empty((1, 1, 1, 1))
    >>> dnn.GpuDnnConvGradW()(x, x, out, dnn.GpuDnnConvDesc("valid")).eval()
    array([[[[2.]]]])
    """

    _gradient = calls.AbstractConv2d_gradWeights, calls.AbstractConv3d_gradWeights


def dnn_conv(
    img: Operand,
    kerns: Operand,
    border_mode: Any = "valid",
    subsample: Any = (1, 1),
    dilation: Any = (1, 1),
    conv_mode: str = "conv",
    direction_hint: Any = None,
    workmem: Any = None,
    algo: Any = None,
    precision: Any = None,
    num_groups: int = 1,
) -> Variable:
    """As `conv2d`. The mode "conv" flips the filters; "cross" does not.

    >>> theano.gpuarray.dnn.dnn_conv([[[[1.0, 2.0]]]], [[[[1.0, 0.0]]]], conv_mode="cross").eval()
    array([[[[1.]]]])
    """
    desc = GpuDnnConvDesc(border_mode, subsample, dilation, conv_mode, precision, num_groups)
    return _maps(img, kerns, desc)


def dnn_conv3d(
    img: Operand,
    kerns: Operand,
    border_mode: Any = "valid",
    subsample: Any = (1, 1, 1),
    dilation: Any = (1, 1, 1),
    conv_mode: str = "conv",
    direction_hint: Any = None,
    algo: Any = None,
    precision: Any = None,
    num_groups: int = 1,
) -> Variable:
    """As `dnn_conv`, for volumes (batch, channels, depth, rows, columns).

    >>> theano.gpuarray.dnn.dnn_conv3d(*np.ones((2, 1, 1, 2, 2, 2))).eval().item()
    8.0
    """
    return dnn_conv(img, kerns, border_mode, subsample, dilation, conv_mode, num_groups=num_groups)


def cuda_dnn_conv(
    img: Operand,
    kerns: Operand,
    border_mode: Any = "valid",
    subsample: Any = (1, 1),
    conv_mode: str = "conv",
    direction_hint: Any = None,
    workmem: Any = None,
    algo: Any = None,
    precision: Any = None,
) -> Variable:
    """The `dnn_conv` of `sandbox.cuda`, which had no dilation among its arguments.

    >>> theano.sandbox.cuda.dnn.dnn_conv([[[[1.0, 2.0]]]], [[[[1.0, 0.0]]]]).eval()
    array([[[[2.]]]])
    """
    return dnn_conv(img, kerns, border_mode, subsample, conv_mode=conv_mode)


def dnn_pool(
    img: Operand, ws: Any, stride: Any = None, mode: str = "max", pad: Any = None
) -> Variable:
    """Pool images or volumes, dropping any window that sticks out.

    Unlike in `pool_2d`, the stride defaults to 1.

    >>> theano.gpuarray.dnn.dnn_pool([[[[1.0, 3.0, 2.0]]]], (1, 2)).eval()
    array([[[[3., 3.]]]])
    """
    pool = pool_3d if as_variable(img).ndim == 5 else pool_2d
    mode = {"average": "average_inc_pad", "max_deterministic": "max"}.get(mode, mode)
    return pool(img, ws, True, 1 if stride is None else stride, pad, mode)


def dnn_batch_normalization_train(
    inputs: Operand,
    gamma: Operand,
    beta: Operand,
    mode: str = "per-activation",
    epsilon: float = 1e-4,
    running_average_factor: float = 0.1,
    running_mean: Variable | None = None,
    running_var: Variable | None = None,
) -> tuple[Variable, ...]:
    """`bn.batch_normalization_train`, whose `axes` are called `mode` here.

    >>> train = theano.gpuarray.dnn.dnn_batch_normalization_train
    >>> train([[1.0], [3.0]], [[1.0]], [[0.0]])[1].eval()
    array([[2.]])
    """
    return batch_normalization_train(
        inputs, gamma, beta, mode, epsilon, running_average_factor, running_mean, running_var
    )


def dnn_batch_normalization_test(
    inputs: Operand,
    gamma: Operand,
    beta: Operand,
    mean: Operand,
    var: Operand,
    mode: str = "per-activation",
    epsilon: float = 1e-4,
) -> Variable:
    """gamma (inputs - mean) / sqrt(var + epsilon) + beta.

    >>> test = theano.gpuarray.dnn.dnn_batch_normalization_test
    >>> test([[5.0]], [[1.0]], [[0.0]], [[1.0]], [[3.0]], epsilon=1).eval()
    array([[2.]])
    """
    return batch_normalization_test(inputs, gamma, beta, mean, var, mode, epsilon)
