"""Matrix products and their relatives.

For C = A B the rules are dA = G Bᵀ and dB = Aᵀ G: each is the only product of the other two
matrices that has the right shape. The same holds for any number of axes.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from minitheano.graph.extents import Axis, Extent, axes_of, broadcast_conditions, broadcast_shape
from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients, Layout, Op, Refer
from minitheano.graph.types import Array, dtype_name
from minitheano.graph.variables import Variable
from minitheano.ops.casting import promote
from minitheano.ops.leaves import Operand
from minitheano.ops.reshaping import dimshuffle, flatten, swapaxes
from minitheano.ops.shapes import addbroadcast, normalise_axis


@dataclass(frozen=True, eq=False, repr=False)
class Dot(Op):
    """Sum over the last `depth` axes of `a`, paired with the first `depth` axes of `b`.

    Depth 1 is the usual product of vectors and matrices, and depth 0 is the outer product.
    """

    depth: int = 1

    name = "dot"

    def infer(self, a: Variable, b: Variable) -> Layout:
        shape = axes_of(a)[: a.ndim - self.depth] + axes_of(b)[self.depth :]
        return Layout(dtype_name(np.result_type(a.dtype, b.dtype)), shape)

    def equal_lengths(self, a: Variable, b: Variable) -> Iterable[tuple[Extent, Extent]]:
        return zip(axes_of(a)[a.ndim - self.depth :], axes_of(b)[: self.depth], strict=True)

    def compute(self, a: Array, b: Array) -> Array:
        return np.tensordot(a, b, self.depth)

    def grad(self, g: Variable, out: Variable, a: Variable, b: Variable) -> Gradients:
        from_a, from_b = a.ndim - self.depth, b.ndim - self.depth  # the axes of g
        a_transposed, b_transposed = _rotate(a, from_a), _rotate(b, self.depth)
        return Dot(from_b)(g, b_transposed), Dot(from_a)(a_transposed, g)

    def can_fail(self, a: Variable, b: Variable) -> bool:
        return False

    def notation(self, a: str, b: str) -> str:
        if self.depth > 1:
            return f"tensordot({a}, {b}, {self.depth})"
        return f"{'dot' if self.depth else 'outer'}({a}, {b})"

    def code(self, node: Apply, refer: Refer, a: str, b: str) -> str:
        if self.depth == 1 and all(operand.ndim <= 2 for operand in node.inputs):
            return f"{a}.dot({b})"
        return f"np.tensordot({a}, {b}, {self.depth})"


def _rotate(x: Variable, count: int) -> Variable:
    """Move the first `count` axes to the end. For a matrix and 1, that is the transpose."""
    return _reorder(x, [*range(count, x.ndim), *range(count)])


def _reorder(x: Variable, order: list[int]) -> Variable:
    return x if order == list(range(x.ndim)) else dimshuffle(x, order)


class MatMul(Op):
    """The products of two stacks of matrices. The leading axes broadcast."""

    name = "matmul"

    def infer(self, a: Variable, b: Variable) -> Layout:
        stack = broadcast_shape([axes_of(a)[:-2], axes_of(b)[:-2]])
        dtype = dtype_name(np.result_type(a.dtype, b.dtype))
        return Layout(dtype, (*stack, axes_of(a)[-2], axes_of(b)[-1]))

    def equal_lengths(self, a: Variable, b: Variable) -> Iterable[tuple[Extent, Extent]]:
        yield from broadcast_conditions([axes_of(a)[:-2], axes_of(b)[:-2]])
        yield Axis(a, a.ndim - 1), Axis(b, b.ndim - 2)

    def compute(self, a: Array, b: Array) -> Array:
        return a @ b

    def grad(self, g: Variable, out: Variable, a: Variable, b: Variable) -> Gradients:
        return self(g, swapaxes(b, -1, -2)), self(swapaxes(a, -1, -2), g)

    def can_fail(self, a: Variable, b: Variable) -> bool:
        return False

    def notation(self, a: str, b: str) -> str:
        return f"({a} @ {b})"

    def code(self, node: Apply, refer: Refer, a: str, b: str) -> str:
        return f"{a} @ {b}"


def dot(a: Operand, b: Operand) -> Variable:
    """As `np.dot`: the last axis of `a` meets the last but one of `b`, or its only one."""
    a, b = promote([a, b])
    if a.ndim == 0 or b.ndim == 0:
        return a * b
    return tensordot(a, b, [a.ndim - 1, max(b.ndim - 2, 0)])


def outer(x: Operand, y: Operand) -> Variable:
    return Dot(0)(*(v if v.ndim == 1 else flatten(v) for v in promote([x, y])))


def tensordot(a: Operand, b: Operand, axes: Any = 2) -> Variable:
    """As `np.tensordot`: `axes` is a count, or the axes of `a` and those of `b` to pair."""
    a, b = promote([a, b])
    if isinstance(axes, int | np.integer):
        axes = range(-axes, 0), range(axes)
    paired_a, paired_b = _paired_axes(axes[0], a), _paired_axes(axes[1], b)
    if len(paired_a) != len(paired_b):
        raise ValueError(f"tensordot cannot pair axes {paired_a} of {a} with {paired_b} of {b}.")
    a = _reorder(a, [axis for axis in range(a.ndim) if axis not in paired_a] + paired_a)
    b = _reorder(b, paired_b + [axis for axis in range(b.ndim) if axis not in paired_b])
    return Dot(len(paired_a))(a, b)


def _paired_axes(axes: int | Sequence[int], x: Variable) -> list[int]:
    return [normalise_axis(axis, x.ndim, x) for axis in np.atleast_1d(axes)]


def matmul(a: Operand, b: Operand) -> Variable:
    """`a @ b`, as in NumPy."""
    a, b = promote([a, b])
    if a.ndim == 0 or b.ndim == 0:
        raise ValueError(f"@ needs vectors or matrices, but got {a.type} and {b.type}. Use *.")
    return dot(a, b) if a.ndim == 1 or b.ndim <= 2 else MatMul()(a, b)


def batched_dot(a: Operand, b: Operand) -> Variable:
    """`dot(a[k], b[k])` for each k."""
    a, b = promote([a, b])
    if a.ndim == 0 or b.ndim == 0:
        raise TypeError(f"batched_dot needs a batch axis, but got {a.type} and {b.type}.")
    if a.broadcastable[0] or b.broadcastable[0]:  # the two batches must have the same length
        a, b = addbroadcast(a, 0), addbroadcast(b, 0)
    if a.ndim == 1 or b.ndim == 1:
        ndim = max(a.ndim, b.ndim)
        a, b = (dimshuffle(v, [*range(v.ndim), *["x"] * (ndim - v.ndim)]) for v in (a, b))
        return a * b

    # Make each side a stack of matrices over (batch, a's other axes, b's other axes). Every a[k]
    # is cut into one-row matrices, unless it is a matrix already, and a vector b[k] is a column.
    if b.ndim == 2:
        return batched_dot(a, b[..., None])[..., 0]
    if a.ndim == b.ndim == 3:
        return MatMul()(a, b)
    rows = a[(..., *[None] * (b.ndim - 2), slice(None))]
    matrices = b[(slice(None), *[None] * (a.ndim - 2), ...)]
    return MatMul()(rows, matrices)[..., 0, :]
