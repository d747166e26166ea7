"""The rarer functions of `T.nlinalg` and `T.slinalg`, such as `pinv`, `expm` and `kron`.

The classes `Cholesky` and `Solve` here are not ops. They take Theano's options, and then apply the
ops of the same names in `matrices.py`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from minitheano.graph.extents import axes_of
from minitheano.graph.op import Gradients, Layout
from minitheano.graph.shapes import dimshuffle
from minitheano.graph.types import Array, Operand
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.arguments import check_choice, other_axes
from minitheano.ops.linalg import matrices
from minitheano.ops.linalg.decompositions import Eigh
from minitheano.ops.linalg.matrices import OnMatrix, matrix_dot, matrix_inverse, solve
from minitheano.ops.linalg.products import tensordot
from minitheano.ops.shapes.broadcasting import lengths_of
from minitheano.ops.shapes.diagonals import mirrored
from minitheano.ops.shapes.filling import zeros_like
from minitheano.ops.shapes.joining import concatenate
from minitheano.ops.shapes.reshaping import reshape, swapaxes


class MatrixPinv(OnMatrix):
    """The pseudo-inverse A⁺. A⁺ b is the shortest x among those that bring A x nearest to b.

    >>> T.nlinalg.pinv([[3.0, 4.0]]).eval().ravel()
    array([0.12, 0.16])
    """

    name = "pinv"
    kernel = np.linalg.pinv
    is_square = False

    def infer(self, a: Variable) -> Layout:
        return Layout(a.dtype, axes_of(a)[::-1])

    def grad(self, g: Variable, p: Variable, a: Variable) -> Gradients:
        """With p = A⁺, the last of the three terms below is the rule of the ordinary inverse.

        The other two correct for A A⁺ or A⁺ A not being the identity, and are zero if A is
        invertible.
        """
        right, left = g - matrix_dot(g, a, p), g - matrix_dot(p, a, g)
        return (matrix_dot(p, p.T, right) + matrix_dot(left, p.T, p) - matrix_dot(p, g.T, p)).T


def matrix_exponential(a: Array) -> Array:
    import scipy.linalg

    return scipy.linalg.expm(a)


class Expm(OnMatrix):
    """The exponential of a square matrix: I + A + A² / 2! + A³ / 3! + ...

    >>> T.slinalg.expm([[0.0, 2.0], [0.0, 0.0]]).eval().tolist()
    [[1.0, 2.0], [0.0, 1.0]]
    """

    name = "expm"
    kernel = matrix_exponential

    def grad(self, g: Variable, out: Variable, a: Variable) -> Gradients:
        """The derivative of exp(A + t E) at t = 0 is the top right block of exp([[A, E], [0, A]]).

        With Aᵀ in place of A, and g in place of E, the same formula gives the share of A.
        """
        n = a.shape[0]
        rows = concatenate([a.T, g], axis=1), concatenate([zeros_like(a), a.T], axis=1)
        return self(concatenate(rows))[:n, n:]


pinv, expm = MatrixPinv(), Expm()


def cholesky_or_nan(a: Array) -> Array:
    try:
        return np.linalg.cholesky(a)
    except np.linalg.LinAlgError:
        return np.full_like(a, np.nan)


class CholeskyOrNan(matrices.Cholesky):
    """As `matrices.Cholesky`, but gives NaN in place of an error if A is not positive definite."""

    name = "cholesky_or_nan"
    takes_stacks = False
    kernel = cholesky_or_nan


@dataclass(frozen=True)
class Cholesky:
    """`Cholesky()(A)` is the lower triangular L with L Lᵀ = A.

    With `lower=False`, the upper triangle of A is read, and the result is Lᵀ. If A is not positive
    definite, `on_error` says whether to "raise" an error or to give "nan".

    >>> T.slinalg.Cholesky(lower=False)([[4.0, 2.0], [2.0, 10.0]]).eval().tolist()
    [[2.0, 1.0], [0.0, 3.0]]
    """

    lower: bool = True
    on_error: str = "raise"

    def __post_init__(self) -> None:
        check_choice("on_error", self.on_error, ("raise", "nan"))

    def __call__(self, x: Operand) -> Variable:
        factor = CholeskyOrNan() if self.on_error == "nan" else matrices.cholesky
        return factor(x) if self.lower else factor(as_variable(x).T).T


_SOLVERS: dict[str, Callable[[Operand, Operand], Variable]] = {
    "lower_triangular": matrices.solve_lower_triangular,
    "upper_triangular": matrices.solve_upper_triangular,
    **dict.fromkeys(["general", "symmetric", "hermitian", "banded", "diagonal", "toeplitz"], solve),
}


@dataclass(frozen=True)
class Solve:
    """`Solve()(A, b)` is the x with A x = b.

    If `A_structure` is "lower_triangular" or "upper_triangular", only that part of A is read. As in
    Theano, the other structures and arguments do not change the result.

    >>> T.slinalg.Solve("lower_triangular")([[1.0, 9.0], [1.0, 2.0]], [1.0, 5.0]).eval()
    array([1., 2.])
    """

    A_structure: str = "general"
    lower: bool = False
    overwrite_A: bool = False
    overwrite_b: bool = False

    def __post_init__(self) -> None:
        check_choice("A_structure", self.A_structure, _SOLVERS)

    def __call__(self, A: Operand, b: Operand) -> Variable:
        return _SOLVERS[self.A_structure](A, b)


def eigvalsh(a: Operand, b: Operand, lower: bool = True) -> Variable:
    """The generalised eigenvalues, in increasing order: the numbers w for which A v = w B v.

    A is symmetric. B is positive definite, or None for the identity. Only the `lower` triangle of
    each is read, or else the upper. With B = L Lᵀ, the w are the eigenvalues of L⁻¹ A L⁻ᵀ.

    >>> T.slinalg.eigvalsh(np.diag([8.0, 3.0]), np.diag([4.0, 1.0])).eval()
    array([2., 3.])
    """
    a = as_variable(a) if lower else as_variable(a).T
    if b is not None:
        root = matrices.cholesky(b if lower else as_variable(b).T)
        a = solve(root, solve(root, mirrored(a)).T)
    return Eigh()(a)[0]


def kron(a: Operand, b: Operand) -> Variable:
    """The Kronecker product: the matrix whose block (i, j) is a[i, j] * b.

    For other numbers of axes, the entries are arranged as Theano arranges them.

    >>> T.slinalg.kron([[1, 2]], [[1, 10]]).eval()
    array([[ 1, 10,  2, 20]])
    """
    products = tensordot(a, b, 0)
    if products.ndim < 3:
        raise TypeError(f"kron needs 3 or more axes in all, but got {products.ndim}. Use outer.")
    if products.ndim == 3:
        return swapaxes(products, 0, 1).flatten()
    m, n, p, q, *rest = lengths_of(products)
    return reshape(swapaxes(products, 1, 2), [m * p, n * q, *rest])


def tensorinv(a: Operand, ind: int = 2) -> Variable:
    """Invert `a` as a matrix whose rows are its first `ind` axes, and whose columns are the rest.

    In the result, those two groups of axes have swapped places.

    >>> T.nlinalg.tensorinv(2 * np.eye(4).reshape(4, 2, 2), ind=1).eval()[0, 0]
    array([0.5, 0. , 0. , 0. ])
    """
    a = as_variable(a)
    if ind <= 0:
        raise ValueError(f"ind counts the axes that make the rows, so it cannot be {ind}.")
    rows, columns = lengths_of(a)[:ind], lengths_of(a)[ind:]
    inverse = matrix_inverse(reshape(a, [math.prod(rows), math.prod(columns)]))
    return reshape(inverse, [*columns, *rows])


def tensorsolve(a: Operand, b: Operand, axes: tuple[int, ...] | None = None) -> Variable:
    """The x with tensordot(a, x, x.ndim) = b, once the `axes` of `a` have been moved to its end.

    >>> T.nlinalg.tensorsolve(2 * np.eye(4).reshape(4, 2, 2), [2.0, 4, 6, 8]).eval().tolist()
    [[1.0, 2.0], [3.0, 4.0]]
    """
    a, b = as_variable(a), as_variable(b)
    if axes:
        a = dimshuffle(a, [*other_axes(a, axes), *axes])
    unknowns = lengths_of(a)[b.ndim :]
    return reshape(solve(reshape(a, [-1, math.prod(unknowns)]), b.flatten()), unknowns)
