"""For programs written for a GPU: there is none, and every array is already where it is needed."""

from collections.abc import Callable
from typing import Any

from minitheano.graph.types import Operand
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.shapes.creation import zeros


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
    """Ask for a device. The program goes on with the CPU, which gives the same results.

    >>> theano.sandbox.cuda.use("gpu0")
    >>> theano.config.device
    'cpu'
    """


def in_place(x: Operand, context_name: str | None = None) -> Variable:
    """`x` itself, for each function that moves an array to or from a GPU, or lays it out there.

    >>> theano.sandbox.cuda.basic_ops.gpu_contiguous([1, 2]).eval()
    array([1, 2])
    """
    return as_variable(x)


def transfer_op(context_name: str | None = None) -> Callable[[Operand], Variable]:
    """The class of such a move, as in `HostFromGpu()(x)`.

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
