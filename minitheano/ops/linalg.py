"""Linear algebra on square matrices. Each rule follows from differentiating a product."""

from collections.abc import Iterable
from functools import reduce

import numpy as np

from minitheano.graph.extents import Axis, Extent, axes_of
from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients, Layout, Op, Refer
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.ops.casting import cast, promote
from minitheano.ops.creation import identity_like
from minitheano.ops.diagonals import tril, triu
from minitheano.ops.leaves import Operand, as_variable
from minitheano.ops.products import dot, outer


class _OnSquareMatrix(Op):
    """The function of `np.linalg` that is called `function`."""

    function = ""

    def __call__(self, *operands: Operand) -> Variable:
        promoted = promote(operands, to_float=True)
        if promoted[0].ndim != 2 or any(b.ndim not in (1, 2) for b in promoted):
            raise TypeError(f"{self.name} takes a matrix, but got {[x.type for x in promoted]}.")
        dtype = np.result_type("float32", *(x.dtype for x in promoted))
        return super().__call__(*(cast(x, dtype) for x in promoted))

    def infer(self, *inputs: Variable) -> Layout:
        return Layout(inputs[-1].dtype, axes_of(inputs[-1]))

    def equal_lengths(self, a: Variable, *rest: Variable) -> Iterable[tuple[Extent, Extent]]:
        return [(Axis(a, 1), Axis(x, 0)) for x in (a, *rest)]

    def compute(self, *values: Array) -> Array:
        return getattr(np.linalg, self.function)(*values)

    def code(self, node: Apply, refer: Refer, *operands: str) -> str:
        return f"np.linalg.{self.function}({', '.join(operands)})"


class MatrixInverse(_OnSquareMatrix):
    name = "matrix_inverse"
    function = "inv"

    def grad(self, g: Variable, inverse: Variable, a: Variable) -> Gradients:
        """A A⁻¹ = I, so d(A⁻¹) = -A⁻¹ dA A⁻¹."""
        return -matrix_dot(inverse.T, g, inverse.T)


class Det(_OnSquareMatrix):
    name = function = "det"

    def infer(self, a: Variable) -> Layout:
        return Layout(a.dtype, ())

    def grad(self, g: Variable, out: Variable, a: Variable) -> Gradients:
        """Jacobi's formula. It needs the inverse, so a singular matrix is an error."""
        return g * out * matrix_inverse(a).T


class Solve(_OnSquareMatrix):
    name = function = "solve"

    def grad(self, g: Variable, x: Variable, a: Variable, b: Variable) -> Gradients:
        """A x = b, so dx = A⁻¹ (db - dA x)."""
        to_b = self(a.T, g)
        return -(outer(to_b, x) if x.ndim == 1 else dot(to_b, x.T)), to_b


class Cholesky(_OnSquareMatrix):
    """The lower triangular L with L Lᵀ = A. Only the lower triangle of A is read."""

    name = function = "cholesky"

    def grad(self, g: Variable, lower: Variable, a: Variable) -> Gradients:
        """L⁻¹ dL is the lower triangle of L⁻¹ dA L⁻ᵀ, with its diagonal halved."""
        inner = _lower_half(dot(lower.T, g))
        symmetric = solve(lower.T, solve(lower.T, inner.T).T)
        return _lower_half(symmetric + symmetric.T)


def _lower_half(a: Variable) -> Variable:
    return (tril(a) + tril(a, -1)) / 2


matrix_inverse, det, solve, cholesky = MatrixInverse(), Det(), Solve(), Cholesky()


def solve_lower_triangular(a: Operand, b: Operand) -> Variable:
    return solve(tril(a), b)


def solve_upper_triangular(a: Operand, b: Operand) -> Variable:
    return solve(triu(a), b)


def matrix_dot(first: Operand, *rest: Operand) -> Variable:
    """The product of any number of matrices."""
    return reduce(dot, rest, as_variable(first))


def matrix_power(M: Operand, n: int) -> Variable:
    M = as_variable(M) if n >= 0 else matrix_inverse(M)
    return matrix_dot(*[M] * abs(n)) if n else identity_like(M)
