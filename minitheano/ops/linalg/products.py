"""Products of tensors: `dot`, `outer`, `tensordot`, the operator `@`, and their batched forms.

Each function rearranges the axes of its operands, and then applies one of two ops: `Dot`, from
`graph/products.py`, or `MatMul`, which multiplies many pairs of matrices at once.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from minitheano.graph import products
from minitheano.graph.extents import Axis, Extent, axes_of, broadcast_conditions, broadcast_shape
from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients, Layout, Op, Refer
from minitheano.graph.products import Dot
from minitheano.graph.shapes import dimshuffle
from minitheano.graph.types import Array, Operand
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.arguments import other_axes
from minitheano.ops.elementwise.dtypes import common_dtype, promote
from minitheano.ops.leaves.constants import known_axis
from minitheano.ops.shapes.broadcasting import addbroadcast, lengths_of
from minitheano.ops.shapes.reshaping import flatten, reshape, shape_padright
from minitheano.ops.sparse.functions import structured_dot
from minitheano.ops.sparse.types import is_sparse
from minitheano.ops.traits import Traits


def _reorder(x: Variable, order: list[int]) -> Variable:
    return x if order == list(range(x.ndim)) else dimshuffle(x, order)


def stack_axes(x: Variable) -> tuple[Axis, ...]:
    """The axes that number the matrices in a stack, which are all but the last two."""
    return axes_of(x)[:-2]


class MatMul(Op, Traits):
    """A matrix product over the last two axes of `a` and `b`. The earlier axes broadcast."""

    name = "matmul"
    never_fails = True

    def infer(self, a: Variable, b: Variable) -> Layout:
        stack = broadcast_shape([stack_axes(a), stack_axes(b)])
        return Layout(common_dtype([a, b]), (*stack, axes_of(a)[-2], axes_of(b)[-1]))

    def equal_lengths(self, a: Variable, b: Variable) -> Iterable[tuple[Extent, Extent]]:
        yield from broadcast_conditions([stack_axes(a), stack_axes(b)])
        yield Axis(a, a.ndim - 1), Axis(b, b.ndim - 2)

    def compute(self, a: Array, b: Array) -> Array:
        return a @ b

    def grad(self, g: Variable, out: Variable, a: Variable, b: Variable) -> Gradients:
        return self(g, b.mT), self(a.mT, g)

    def notation(self, a: str, b: str) -> str:
        return f"({a} @ {b})"

    def code(self, node: Apply, refer: Refer, a: str, b: str) -> str:
        return f"{a} @ {b}"


def dot(a: Operand, b: Operand) -> Variable:
    """As `np.dot`. For vectors and matrices, this is the usual product.

    In general it sums over the last axis of `a`, paired with the second-last axis of `b`.

    >>> T.dot([[1, 2], [3, 4]], [1, 10]).eval().tolist()
    [21, 43]
    """
    if is_sparse(a) or is_sparse(b):
        return structured_dot(a, b)
    a, b = promote([a, b])
    if a.ndim == 0 or b.ndim == 0:
        return a * b
    if b.ndim <= 2:
        return products.dot(a, b)
    return tensordot(a, b, [a.ndim - 1, b.ndim - 2])


def outer(x: Operand, y: Operand) -> Variable:
    """The matrix whose entry (i, j) is x[i] * y[j]. Both are flattened first.

    >>> T.outer([1, 2], [1, 10]).eval().tolist()
    [[1, 10], [2, 20]]
    """
    return Dot(0)(*(v if v.ndim == 1 else flatten(v) for v in promote([x, y])))


def tensordot(a: Operand, b: Operand, axes: Any = 2) -> Variable:
    """As `np.tensordot`: multiply, and sum over pairs of axes.

    `axes` is two lists, of the axes of `a` and of `b` to pair. A number n pairs the last n axes of
    `a` with the first n of `b`.

    >>> T.tensordot(T.ones((2, 3, 4)), T.ones((3, 4)), 2).eval()
    array([12., 12.])
    """
    a, b = promote([a, b])
    if isinstance(axes, int | np.integer):
        axes = range(-int(axes), 0), range(axes)
    paired_a, paired_b = _paired_axes(axes[0], a), _paired_axes(axes[1], b)
    if len(paired_a) != len(paired_b):
        raise ValueError(f"tensordot cannot pair axes {paired_a} of {a} with {paired_b} of {b}.")
    a = _reorder(a, other_axes(a, paired_a) + paired_a)
    b = _reorder(b, paired_b + other_axes(b, paired_b))
    return Dot(len(paired_a))(a, b)


def _paired_axes(axes: int | Sequence[int], x: Variable) -> list[int]:
    return [known_axis(axis, x.ndim, x) for axis in np.atleast_1d(axes)]


def matmul(a: Operand, b: Operand) -> Variable:
    """`a @ b`, as in NumPy. Axes before the last two number the matrices, and broadcast.

    >>> T.matmul(T.ones((5, 2, 3)), T.ones((5, 3, 4))).eval().shape
    (5, 2, 4)
    """
    a, b = promote([a, b])
    if a.ndim == 0 or b.ndim == 0:
        raise ValueError(f"@ needs vectors or matrices, but got {a.type} and {b.type}. Use *.")
    return dot(a, b) if a.ndim == 1 or b.ndim <= 2 else MatMul()(a, b)


def batched_dot(a: Operand, b: Operand) -> Variable:
    """`dot(a[k], b[k])` for each k.

    >>> T.batched_dot([[1, 2], [3, 4]], [[1, 1], [0, 1]]).eval().tolist()
    [3, 4]
    """
    a, b = promote([a, b])
    if a.ndim == 0 or b.ndim == 0:
        raise TypeError(f"batched_dot needs a batch axis, but got {a.type} and {b.type}.")
    if a.broadcastable[0] or b.broadcastable[0]:  # the two batches must have the same length
        a, b = addbroadcast(a, 0), addbroadcast(b, 0)
    if a.ndim == 1 or b.ndim == 1:
        ndim = max(a.ndim, b.ndim)
        return shape_padright(a, ndim - a.ndim) * shape_padright(b, ndim - b.ndim)

    # `MatMul` needs matrices on both sides. If b[k] is a vector, make it a column. If a[k] and b[k]
    # are not both matrices, treat each last-axis row of a[k] as a matrix with one row, and add axes
    # so that the leading axes broadcast to (batch, a's other axes, b's other axes).
    if b.ndim == 2:
        return batched_dot(a, b[..., None])[..., 0]
    if a.ndim == b.ndim == 3:
        return MatMul()(a, b)
    rows = a[(..., *[None] * (b.ndim - 2), slice(None))]
    matrices = b[(slice(None), *[None] * (a.ndim - 2), ...)]
    return MatMul()(rows, matrices)[..., 0, :]


def batched_tensordot(x: Operand, y: Operand, axes: Any = 2) -> Variable:
    """`tensordot(x[k], y[k])` for each k. Axes are numbered as in `x` and `y`, with the batch as 0.

    >>> T.batched_tensordot(T.ones((2, 3, 4)), T.ones((2, 3, 4)), 2).eval()
    array([12., 12.])
    """
    x, y = as_variable(x), as_variable(y)
    if isinstance(axes, int | np.integer):
        axes = range(-int(axes), 0), range(1, axes + 1)
    (left, rows), (right, columns) = _as_matrices(x, axes[0]), _as_matrices(y, axes[1])
    return reshape(batched_dot(left, right.mT), [lengths_of(x)[0], *rows, *columns])


def _as_matrices(x: Variable, axes: Any) -> tuple[Variable, list[Variable]]:
    """Reshape each `x[k]` into a matrix, whose columns run over `axes` and its rows over the rest.

    Also returns the lengths of the axes that were merged into the rows.
    """
    paired = _paired_axes(axes, x)
    if 0 in paired:
        raise ValueError(f"Axis 0 of {x} is the batch, and cannot be summed over.")
    kept = other_axes(x, [0, *paired])
    lengths = lengths_of(x)
    rows, columns = ([lengths[axis] for axis in group] for group in (kept, paired))
    moved = dimshuffle(x, [0, *kept, *paired])
    return reshape(moved, [lengths[0], math.prod(rows), math.prod(columns)]), rows
