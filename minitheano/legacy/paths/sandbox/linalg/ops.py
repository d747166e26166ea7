"""Theano's `sandbox.linalg.ops` module."""

from minitheano.ops.linalg.decompositions import eig, eigh
from minitheano.ops.linalg.equations import Cholesky, Solve, eigvalsh, kron, pinv
from minitheano.ops.linalg.matrices import (
    Det,
    MatrixInverse,
    cholesky,
    det,
    matrix_dot,
    matrix_inverse,
    solve,
)
from minitheano.ops.shapes.diagonals import diag, trace
from minitheano.ops.shapes.diagonals import diag as alloc_diag
from minitheano.ops.shapes.diagonals import diagonal as extract_diag
