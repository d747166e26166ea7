"""The matrix product.

For C = A B, with G the adjoint of C, the shares are G Bᵀ for A and Aᵀ G for B. To remember them:
each is the only product of the other two matrices that has the right shape.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from .extents import Extent, axes_of
from .node import Apply
from .op import Gradients, Layout, Op, Refer
from .shapes import dimshuffle
from .types import Array, Operand, dtype_name
from .variables import Variable, as_variable


@dataclass(frozen=True, eq=False, repr=False)
class Dot(Op):
    """Multiply, and sum over the last `depth` axes of `a` paired with the first ones of `b`.

    Depth 1 is the usual product, and depth 0 is the outer product. Having both lets one rule serve
    vectors too: in matrix times vector, the share of the matrix is an outer product.
    """

    depth: int = 1
    name = "dot"

    def infer(self, a: Variable, b: Variable) -> Layout:
        if min(a.ndim, b.ndim) < self.depth:
            raise TypeError(f"dot needs vectors or matrices, but got {a.type} and {b.type}. Use *.")
        shape = axes_of(a)[: a.ndim - self.depth] + axes_of(b)[self.depth :]
        return Layout(dtype_name(np.result_type(a.dtype, b.dtype)), shape)

    def equal_lengths(self, a: Variable, b: Variable) -> Iterable[tuple[Extent, Extent]]:
        return zip(axes_of(a)[a.ndim - self.depth :], axes_of(b)[: self.depth], strict=True)

    def compute(self, a: Array, b: Array) -> Array:
        return np.tensordot(a, b, self.depth)

    def grad(self, g: Variable, out: Variable, a: Variable, b: Variable) -> Gradients:
        from_a, from_b = a.ndim - self.depth, b.ndim - self.depth  # how many axes each gave to g
        a_transposed, b_transposed = _rotate(a, from_a), _rotate(b, self.depth)
        return Dot(from_b)(g, b_transposed), Dot(from_a)(a_transposed, g)

    def code(self, node: Apply, refer: Refer, a: str, b: str) -> str:
        if self.depth == 1 and all(operand.ndim <= 2 for operand in node.inputs):
            return f"{a}.dot({b})"
        return f"np.tensordot({a}, {b}, {self.depth})"


def _rotate(x: Variable, count: int) -> Variable:
    """Move the first `count` axes to the end. For a matrix and 1, that is the transpose."""
    return dimshuffle(x, [*range(count, x.ndim), *range(count)]) if 0 < count < x.ndim else x


def dot(a: Operand, b: Operand) -> Variable:
    """The product of two vectors or matrices."""
    if as_variable(b).ndim > 2:  # NumPy would pair another axis of b than its first
        raise TypeError(f"dot needs vectors or matrices, but {b} has more axes.")
    return Dot(1)(a, b)
