"""The common functions of a square matrix: its inverse and determinant, `solve` and `cholesky`.

Each rule comes from differentiating the equation that defines the result, such as A A⁻¹ = I. In the
formulas, dA is a small change of A: see `__init__.py`. A *stack* is an array of matrices, which are
its last two axes. `a.mT` transposes each matrix of a stack, and A⁻ᵀ is the transpose of A⁻¹.
"""

import operator
from collections.abc import Iterable
from functools import reduce
from typing import Any, ClassVar, NamedTuple

import numpy as np

from minitheano.graph.arithmetic import switch
from minitheano.graph.extents import Extent, axes_of, broadcast_conditions, broadcast_shape
from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients, Layout, Refer
from minitheano.graph.types import Array, Operand
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.elementwise.dtypes import in_one_dtype, promote
from minitheano.ops.kernels import KernelOp
from minitheano.ops.linalg.products import dot, outer, stack_axes
from minitheano.ops.reductions.kinds import product_of_others
from minitheano.ops.shapes.creation import diagonal_mask, identity_like
from minitheano.ops.shapes.diagonals import tril, triu
from minitheano.ops.shapes.reshaping import shape_padaxis, shape_padright


class OnMatrix(KernelOp):
    """An op whose first operand is a matrix. It gives one result, or a list of several.

    `np.linalg` computes in float32 or float64 only, so the operands are cast to one of those.
    """

    is_square = True  # whether the matrix must be square
    takes_stacks = False  # whether there may be further axes in front, which number the matrices

    def __call__(self, *operands: Operand) -> Any:
        matrix, *rest = promoted = in_one_dtype(promote(operands, to_float=True), "float32")
        fits = matrix.ndim >= 2 if self.takes_stacks else matrix.ndim == 2
        if not fits or any(b.ndim == 0 for b in rest):
            found = ", and ".join(f"{x} is {x.type}" for x in promote(operands))
            raise TypeError(f"{self.name} takes a matrix, but {found}.")
        results = Apply(self, promoted).outputs
        return results[0] if len(results) == 1 else list(results)

    def equal_lengths(self, a: Variable) -> Iterable[tuple[Extent, Extent]]:
        return [(axes_of(a)[-1], axes_of(a)[-2])] if self.is_square else []


class MatrixInverse(OnMatrix):
    """The inverse of a square matrix.

    >>> T.nlinalg.matrix_inverse([[1.0, 2.0], [0.0, 1.0]]).eval().tolist()
    [[1.0, -2.0], [0.0, 1.0]]
    """

    name = "matrix_inverse"
    kernel = np.linalg.inv
    takes_stacks = True

    def grad(self, g: Variable, inverse: Variable, a: Variable) -> Gradients:
        """A A⁻¹ = I, so d(A⁻¹) = -A⁻¹ dA A⁻¹."""
        return -(inverse.mT @ g @ inverse.mT)


class Det(OnMatrix):
    """The determinant of a square matrix.

    >>> T.nlinalg.det([[1.0, 2.0], [3.0, 4.0]]).eval()
    array(-2.)
    """

    name = "det"
    kernel = np.linalg.det
    takes_stacks = True

    def infer(self, a: Variable) -> Layout:
        return Layout(a.dtype, stack_axes(a))

    def grad(self, g: Variable, out: Variable, a: Variable) -> Gradients:
        """Expanding along a row shows that the slope by each entry is that entry's cofactor."""
        return _per_matrix(g) * Cofactors()(a)


def _per_matrix(numbers: Variable) -> Variable:
    """One number for each matrix of a stack, in a shape that broadcasts against the stack."""
    return shape_padright(numbers, 2) if numbers.ndim else numbers


def cofactors(a: Array) -> Array:
    """The matrix of cofactors. For an invertible A, that is det(A) A⁻ᵀ.

    The *cofactor* of an entry is ± the determinant of A without that entry's row and column.

    If A is not invertible, use the singular value decomposition A = U S Vᵀ. S is diagonal, so the
    cofactor of each of its diagonal entries is just the product of the others.
    """
    determinant = np.linalg.det(a)[..., None, None]
    if not np.isfinite(a).all():
        return np.full_like(a, np.nan)
    if (abs(determinant) > np.finfo(a.dtype).tiny).all():
        by_inverse = determinant * np.linalg.inv(a).mT
        if np.isfinite(by_inverse).all():
            return by_inverse
    u, s, vt = np.linalg.svd(a)
    sign = np.sign(np.linalg.det(u @ vt))[..., None, None]
    return sign * (u * product_of_others(s)[..., None, :]) @ vt


class Cofactors(KernelOp):
    """The gradient of `det`, for one matrix or a stack. It exists even for a singular matrix."""

    name = "cofactors"
    kernel = cofactors

    def grad(self, g: Variable, out: Variable, a: Variable) -> Gradients:
        """This is the second derivative of `det`.

        The cofactors in a row do not depend on that row, and are linear in each other row. So the
        derivative in the direction G is a sum over the rows r: take A with its row r replaced by
        that of G, find the cofactors, and leave out those in row r. Second derivatives are
        symmetric, so with G = g the same sum is the share of A.
        """
        is_row = shape_padright(diagonal_mask(a, a.ndim - 2))
        swapped = switch(is_row, shape_padaxis(g, -3), shape_padaxis(a, -3))
        return switch(is_row, 0, self(swapped)).sum(-3)


class SignAndLogDet(OnMatrix):
    """The vector [sign of det(A), log |det(A)|]. Unlike the determinant, it does not overflow."""

    name = "slogdet"
    takes_stacks = True

    def infer(self, a: Variable) -> Layout:
        return Layout(a.dtype, (2, *stack_axes(a)))

    def compute(self, a: Array) -> Array:
        return np.array(np.linalg.slogdet(a))

    def code(self, node: Apply, refer: Refer, a: str) -> str:
        return f"np.array(np.linalg.slogdet({a}))"

    def grad(self, g: Variable, out: Variable, a: Variable) -> Gradients:
        """The sign has the slope 0, and by Jacobi's formula d log |det A| = trace(A⁻¹ dA)."""
        return _per_matrix(g[1]) * matrix_inverse(a).mT


class SlogdetResult(NamedTuple):
    sign: Variable
    logabsdet: Variable


def slogdet(a: Operand) -> SlogdetResult:
    """As in NumPy: the sign of det(a), and log |det(a)|.

    >>> sign, logarithm = T.nlinalg.slogdet([[-np.e]])
    >>> sign.eval(), logarithm.eval()
    (array(-1.), array(1.))
    """
    both = SignAndLogDet()(a)
    return SlogdetResult(both[0], both[1])


class Solve(OnMatrix):
    """`solve(a, b)` is the x for which a x = b. Stacks of matrices broadcast, as in NumPy.

    >>> T.slinalg.solve([[2.0, 0.0], [1.0, 1.0]], [2.0, 3.0]).eval()
    array([1., 2.])
    """

    name = "solve"
    kernel = np.linalg.solve
    takes_stacks = True

    def __call__(self, a: Operand, b: Operand) -> Variable:
        if np.ndim(a) > 2 and np.ndim(b) == 1:  # beside a stack, a vector counts as a column
            return self(a, shape_padright(b))[..., 0]
        return super().__call__(a, b)

    def infer(self, a: Variable, b: Variable) -> Layout:
        stack = broadcast_shape([stack_axes(a), stack_axes(b)])
        return Layout(b.dtype, (*stack, *axes_of(b)[-2:]))

    def equal_lengths(self, a: Variable, b: Variable) -> Iterable[tuple[Extent, Extent]]:
        yield from super().equal_lengths(a)
        yield axes_of(a)[-1], axes_of(b)[0 if b.ndim == 1 else -2]
        yield from broadcast_conditions([stack_axes(a), stack_axes(b)])

    def grad(self, g: Variable, x: Variable, a: Variable, b: Variable) -> Gradients:
        """A x = b, so dx = A⁻¹ (db - dA x)."""
        to_b = self(a.mT, g)
        return -(outer(to_b, x) if x.ndim == 1 else to_b @ x.mT), to_b


class Cholesky(OnMatrix):
    """The lower triangular L with L Lᵀ = A. Only the lower triangle of A is read.

    >>> T.slinalg.cholesky([[4.0, 2.0], [2.0, 10.0]]).eval().tolist()
    [[2.0, 0.0], [1.0, 3.0]]
    """

    name = "cholesky"
    kernel: ClassVar[Any] = np.linalg.cholesky
    takes_stacks = True

    def grad(self, g: Variable, lower: Variable, a: Variable) -> Gradients:
        """L⁻¹ dL is the lower triangle of L⁻¹ dA L⁻ᵀ, with its diagonal halved."""
        inner = _lower_half(lower.mT @ g)
        symmetric = solve(lower.mT, solve(lower.mT, inner.mT).mT)
        return _lower_half(symmetric + symmetric.mT)


def _lower_half(a: Variable) -> Variable:
    """The lower triangle of `a`, with its diagonal halved."""
    return (tril(a) + tril(a, -1)) / 2


matrix_inverse, det, solve, cholesky = MatrixInverse(), Det(), Solve(), Cholesky()


def cholesky_factor(a: Operand, *, upper: bool = False) -> Variable:
    """As `np.linalg.cholesky`: the triangle L with L Lᵀ = A, or Lᵀ from A's `upper` triangle.

    >>> T.linalg.cholesky([[4.0, 2.0], [2.0, 10.0]], upper=True).eval().tolist()
    [[2.0, 1.0], [0.0, 3.0]]
    """
    return cholesky(as_variable(a).mT).mT if upper else cholesky(a)


def solve_lower_triangular(a: Operand, b: Operand) -> Variable:
    """The x for which a x = b. The entries above the diagonal of `a` count as zeros.

    >>> T.slinalg.solve_lower_triangular([[2.0, 9.0], [1.0, 1.0]], [2.0, 3.0]).eval()
    array([1., 2.])
    """
    return solve(tril(a), b)


def solve_upper_triangular(a: Operand, b: Operand) -> Variable:
    """The x for which a x = b. The entries below the diagonal of `a` count as zeros.

    >>> T.slinalg.solve_upper_triangular([[1.0, 1.0], [9.0, 2.0]], [3.0, 4.0]).eval()
    array([1., 2.])
    """
    return solve(triu(a), b)


def matrix_dot(first: Operand, *rest: Operand) -> Variable:
    """The product of any number of matrices.

    >>> T.nlinalg.matrix_dot([[1, 2]], [[0, 1], [1, 0]], [[1], [10]]).eval().tolist()
    [[12]]
    """
    return reduce(dot, rest, as_variable(first))


def matrix_power(M: Operand, n: int) -> Variable:
    """The product of `n` copies of `M`, or of its inverse if `n` is negative.

    >>> T.nlinalg.matrix_power([[1, 1], [0, 1]], 3).eval().tolist()
    [[1, 3], [0, 1]]
    """
    M = as_variable(M) if n >= 0 else matrix_inverse(M)
    return matrix_dot(*[M] * abs(operator.index(n))) if n else identity_like(M)
