"""Theano's `sandbox.linalg` module."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.sandbox.linalg import ops
from minitheano.sandbox.linalg.ops import (
    cholesky,
    det,
    diag,
    eig,
    eigh,
    eigvalsh,
    extract_diag,
    kron,
    matrix_inverse,
    solve,
    trace,
)

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
