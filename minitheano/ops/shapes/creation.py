"""Make a new tensor from lengths alone: `zeros`, `ones`, `alloc`, `arange`, `eye` and `tri`."""

from typing import Any

import numpy as np

from minitheano.graph.arithmetic import eq
from minitheano.graph.elementwise import cast
from minitheano.graph.indexing import ARange
from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients, Layout, Op, Refer
from minitheano.graph.shapes import fill
from minitheano.graph.types import Array, Operand, dtype_name
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.elementwise.dtypes import common_dtype, promote
from minitheano.ops.shapes.broadcasting import Length, addbroadcast, lengths_of, patternbroadcast
from minitheano.ops.shapes.lengths import as_lengths, extent_of
from minitheano.ops.traits import Traits, is_all_zero


class Alloc(Op, Traits):
    """A tensor with the given lengths, in which every entry is the scalar `value`."""

    name = "alloc"
    takes_ints = True
    rearranges = True

    def infer(self, value: Variable, *lengths: Variable) -> Layout:
        return Layout(value.dtype, tuple(map(extent_of, lengths)))

    def compute(self, value: Array, *lengths: Array) -> Array:
        return np.full(lengths, value)

    def grad(self, g: Variable, out: Variable, value: Variable, *lengths: Variable) -> Gradients:
        return g

    def code(self, node: Apply, refer: Refer, value: str, *lengths: str) -> str:
        if is_all_zero(node.inputs[0]):
            return f"np.zeros([{', '.join(lengths)}], np.{node.output.dtype})"
        return f"np.full([{', '.join(lengths)}], {value})"


def alloc(value: Operand, *shape: Operand) -> Variable:
    """`value`, broadcast to `shape`.

    >>> T.alloc(7, 2, 2).eval().tolist()
    [[7, 7], [7, 7]]
    """
    value, lengths = as_variable(value), as_lengths(shape)
    if value.ndim == 0:
        return Alloc()(value, *lengths)
    if value.ndim > len(lengths):
        raise TypeError(f"Cannot stretch {value}, which is {value.ndim}-d, to {len(lengths)}-d.")
    model = zeros(lengths, value.dtype)
    must_be_one = [axis for axis in range(-value.ndim, 0) if model.broadcastable[axis]]
    return fill(model, addbroadcast(value, *must_be_one))


def zeros(shape: Any, dtype: Any = None) -> Variable:
    """A tensor of zeros. Its lengths may be symbolic.

    >>> T.zeros((2,)).eval()
    array([0., 0.])
    """
    return Alloc()(cast(0, dtype), *as_lengths(shape))


def ones(shape: Any, dtype: Any = None) -> Variable:
    """A tensor of ones. Its lengths may be symbolic.

    >>> T.ones((2,)).eval()
    array([1., 1.])
    """
    return Alloc()(cast(1, dtype), *as_lengths(shape))


def arange(start: Operand, stop: Operand = None, step: Operand = 1, dtype: Any = None) -> Variable:
    """The numbers from `start` up to `stop`, `step` apart. With one bound, they start at 0.

    >>> T.arange(1, 7, 2).eval()
    array([1, 3, 5])
    """
    if stop is None:
        start, stop = 0, start
    if dtype is None:
        bounds = [start, stop, step]
        is_float = any(as_variable(bound).type.is_float for bound in bounds)
        dtype = common_dtype(promote(bounds)) if is_float else "int64"
    return ARange(dtype_name(dtype))(*promote([start, stop, step], narrow=False))


def _diagonal_numbers(rows: Operand, columns: Operand) -> Variable:
    """The matrix whose entry (i, j) is j - i."""
    rows, columns = as_lengths([rows, rows if columns is None else columns])
    return arange(columns) - arange(rows)[:, None]


def eye(n: Operand, m: Operand = None, k: Operand = 0, dtype: Any = None) -> Variable:
    """An n by m matrix with ones on the `k`th diagonal, and zeros elsewhere.

    >>> T.eye(2).eval().tolist()
    [[1.0, 0.0], [0.0, 1.0]]
    """
    return cast(eq(_diagonal_numbers(n, m), k), dtype)


def tri(N: Operand, M: Operand = None, k: Operand = 0, dtype: Any = None) -> Variable:
    """An N by M matrix with ones on and below the `k`th diagonal, and zeros above.

    >>> T.tri(2).eval().tolist()
    [[1.0, 0.0], [1.0, 1.0]]
    """
    return cast(_diagonal_numbers(N, M) <= k, dtype)


def identity_like(x: Variable) -> Variable:
    """An identity matrix with the shape and the dtype of `x`.

    >>> T.identity_like(T.constant([[5, 6], [7, 8]])).eval().tolist()
    [[1, 0], [0, 1]]
    """
    rows, columns = lengths_of(x)
    return eye(rows, columns, dtype=x.dtype)


def diagonal_mask(x: Variable, axis: int) -> Variable:
    """A boolean identity matrix. Both its axes are as long and as broadcastable as `axis` of x."""
    return patternbroadcast(eye(Length(axis)(x), dtype="bool"), [x.broadcastable[axis]] * 2)
