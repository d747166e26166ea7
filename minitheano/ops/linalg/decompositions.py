"""Decompositions, which write a matrix as a product of simpler ones: `eig`, `eigh`, `svd`, `qr`.

NumPy finds the factors, and this file adds their gradients. These ops have several results, so each
has a method `pullback` in place of `grad`. It receives an adjoint for each result, or None for a
result that the cost does not use. In the code, `to_w` is the adjoint of `w`, and so on. In the
formulas, dA is a small change of A: see `__init__.py`.
"""

from collections.abc import Sequence
from typing import Any, ClassVar, TypeAlias

import numpy as np

from minitheano.graph.arithmetic import switch
from minitheano.graph.extents import Axis
from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients, Layout
from minitheano.graph.types import Array, Operand
from minitheano.graph.variables import Variable
from minitheano.ops.arguments import check_choice
from minitheano.ops.kernels import with_parameters
from minitheano.ops.linalg.matrices import OnMatrix, matrix_dot, solve
from minitheano.ops.shapes.creation import eye
from minitheano.ops.shapes.diagonals import diag, mirrored, tril, triu
from minitheano.ops.shapes.filling import zeros_like
from minitheano.ops.shapes.joining import concatenate

Adjoints: TypeAlias = Sequence[Variable | None]


def _over_gaps(m: Variable, w: Variable) -> Variable:
    """The matrix of m[i, j] / (w[j] - w[i]), with 0 on the diagonal.

    This factor appears in each gradient of eigenvectors: the closer two eigenvalues are, the more a
    small change of the matrix rotates their vectors.
    """
    is_diagonal = eye(w.shape[0], dtype="bool")
    return switch(is_diagonal, 0, m) / switch(is_diagonal, 1, w - w[:, None])


def _or_zeros(adjoint: Variable | None, result: Variable) -> Variable:
    return zeros_like(result) if adjoint is None else adjoint


def real_eig(a: Array) -> Array:
    """`np.linalg.eig`, with real results. NumPy warns only if an imaginary part is not zero.

    Newer versions of NumPy return complex arrays even when all the results are real.
    """
    return [np.array(x if x.imag.any() else x.real, a.dtype) for x in np.linalg.eig(a)]


class Eig(OnMatrix):
    """The eigenvalues w and the unit eigenvectors V of a square matrix: A V = V diag(w).

    As in Theano, complex results lose their imaginary parts, with NumPy's warning.

    >>> w, V = T.nlinalg.eig([[2.0, 1.0], [0.0, 3.0]])
    >>> w.eval()
    array([2., 3.])
    """

    name = "eig"
    kernel: ClassVar[Any] = real_eig

    def infer(self, a: Variable) -> list[Layout]:
        return [Layout(a.dtype, (Axis(a, 0),) * ndim) for ndim in (1, 2)]

    def pullback(self, node: Apply, adjoints: Adjoints, wanted: Sequence[bool]) -> Gradients:
        """Let P = V⁻¹ dA V. Its diagonal is dw, and dV is V times `_over_gaps(P, w)`.

        So first collect the adjoint of P. The share of A is then V⁻ᵀ times that, times Vᵀ.
        """
        (w, v), (to_w, to_v) = node.outputs, adjoints
        to_p = diag(_or_zeros(to_w, w))
        if to_v is not None:
            # Each eigenvector keeps the length 1, so drop the part of its adjoint that would
            # lengthen it.
            across = to_v - v * (v * to_v).sum(0)
            to_p += _over_gaps(v.T @ across, w)
        return solve(v.T, to_p @ v.T)


@with_parameters
class Eigh(Eig):
    """The op behind `eigh`. It reads the lower triangle, or with "U" the upper one.

    >>> w, V = T.nlinalg.Eigh("U")([[2.0, 1.0], [0.0, 2.0]])
    >>> w.eval()
    array([1., 3.])
    """

    UPLO: str = "L"

    name = "eigh"
    kernel = np.linalg.eigh

    def __post_init__(self) -> None:
        check_choice("UPLO", self.UPLO, ("L", "U"))

    def pullback(self, node: Apply, adjoints: Adjoints, wanted: Sequence[bool]) -> Gradients:
        """As for `Eig`, with V⁻¹ = Vᵀ.

        Only one triangle of A is read, and each entry of it stands for its mirror image too. So
        that entry also gets the share of the mirror image.
        """
        (w, v), (to_w, to_v) = node.outputs, adjoints
        share = (v * _or_zeros(to_w, w)) @ v.T
        if to_v is not None:
            share += matrix_dot(v, _over_gaps(v.T @ to_v, w), v.T)
        return (
            tril(share) + tril(share.T, -1) if self.UPLO == "L" else triu(share) + triu(share.T, 1)
        )


@with_parameters
class SVD(OnMatrix):
    """The op behind `svd`.

    >>> T.nlinalg.SVD(compute_uv=False)([[3.0, 4.0]]).eval()
    array([5.])
    """

    full_matrices: bool = True
    compute_uv: bool = True

    name = "svd"
    kernel = np.linalg.svd
    is_square = False

    def infer(self, a: Variable) -> list[Layout]:
        shapes = [(Axis(a, 0), None), (None,), (None, Axis(a, 1))] if self.compute_uv else [(None,)]
        return [Layout(a.dtype, shape) for shape in shapes]

    def pullback(self, node: Apply, adjoints: Adjoints, wanted: Sequence[bool]) -> Gradients:
        """For A = U diag(s) Vᵀ, ds is the diagonal of Uᵀ dA V.

        U and V hold the eigenvectors of A Aᵀ and of Aᵀ A, so their terms are like those of `Eigh`.
        """
        to_u, to_s, to_vt = adjoints if self.compute_uv else (None, adjoints[0], None)
        if self.full_matrices and not (to_u is None and to_vt is None):
            raise NotImplementedError("Singular vectors have a gradient with full_matrices=False.")
        u, s, vt = SVD(full_matrices=False)(node.inputs[0])
        share = (u * _or_zeros(to_s, s)) @ vt
        if to_u is not None:
            share += _through_vectors(u, s, to_u) @ vt
        if to_vt is not None:
            share += u @ _through_vectors(vt.T, s, to_vt.T).T
        return share


def _through_vectors(u: Variable, s: Variable, to_u: Variable) -> Variable:
    """The share that reaches A through the singular vectors `u`. The caller multiplies it by Vᵀ.

    The first term is for the columns of U rotating among themselves. The second is for their moving
    out of the space that they span, which can happen if U is not square.
    """
    within = u.T @ to_u
    return u @ _over_gaps(within - within.T, s * s) * s + (to_u - u @ within) / s


@with_parameters
class QR(OnMatrix):
    """The op behind `qr`."""

    mode: str

    name = "qr"
    kernel = np.linalg.qr
    is_square = False

    def infer(self, a: Variable) -> list[Layout]:
        rows, columns = Axis(a, 0), Axis(a, 1)
        if self.mode == "raw":
            return [Layout(a.dtype, (columns, rows)), Layout(a.dtype, (None,))]
        return [Layout(a.dtype, (rows, None)), Layout(a.dtype, (None, columns))]

    def pullback(self, node: Apply, adjoints: Adjoints, wanted: Sequence[bool]) -> Gradients:
        """Differentiating A = Q R gives Qᵀ dA R⁻¹ = Qᵀ dQ + dR R⁻¹.

        On the right, the first term is antisymmetric and the second is upper triangular, which is
        enough to tell them apart. This needs a square R, so it covers the first k columns of A. In
        any further columns, R is simply Qᵀ A.
        """
        if self.mode != "reduced":
            raise NotImplementedError("qr has a gradient in the modes 'reduced' and 'r'.")
        (a,), (q, r) = node.inputs, node.outputs
        to_q, to_r = map(_or_zeros, adjoints, node.outputs)
        k = q.shape[1]
        to_q += a[:, k:] @ to_r[:, k:].T
        m = r[:, :k] @ to_r[:, :k].T - to_q.T @ q
        to_first = solve(r[:, :k], (to_q + q @ mirrored(m)).T).T
        return concatenate([to_first, q @ to_r[:, k:]], axis=1)


eig = Eig()


def eigh(a: Operand, UPLO: str = "L") -> list[Variable]:
    """The eigenvalues w of a symmetric matrix, in increasing order, and its eigenvectors V.

    A = V diag(w) Vᵀ. `UPLO` says which triangle of A is read: "L" for lower, or "U" for upper.

    >>> w, V = T.nlinalg.eigh([[2.0, 1.0], [1.0, 2.0]])
    >>> w.eval()
    array([1., 3.])
    """
    return Eigh(UPLO)(a)


def svd(a: Operand, full_matrices: Any = 1, compute_uv: Any = 1) -> Any:
    """The singular value decomposition: U, s and Vᵀ such that A = U diag(s) Vᵀ.

    With `full_matrices`, U and V are square. Without `compute_uv`, only s is returned.

    >>> U, s, Vt = T.nlinalg.svd([[0.0, 2.0], [3.0, 0.0]])
    >>> s.eval()
    array([3., 2.])
    """
    return SVD(bool(full_matrices), bool(compute_uv))(a)


def qr(a: Operand, mode: str = "reduced") -> Any:
    """Q with orthonormal columns and the upper triangle R, such that A = Q R. `mode` is NumPy's.

    >>> Q, R = T.nlinalg.qr([[3.0], [4.0]])
    >>> R.eval()
    array([[-5.]])
    """
    check_choice("mode", mode, ("reduced", "complete", "r", "raw"))
    return QR("reduced")(a)[1] if mode == "r" else QR(mode)(a)
