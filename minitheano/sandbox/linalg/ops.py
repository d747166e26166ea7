"""Theano's `sandbox.linalg.ops` module."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.tensor.nlinalg import (
    Det,
    MatrixInverse,
    alloc_diag,
    det,
    diag,
    eig,
    eigh,
    extract_diag,
    matrix_dot,
    matrix_inverse,
    pinv,
    trace,
)
from minitheano.tensor.slinalg import Cholesky, Solve, cholesky, eigvalsh, kron, solve

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
