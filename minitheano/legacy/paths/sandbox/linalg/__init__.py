"""Theano's `sandbox.linalg` module."""

from minitheano.messages.public import publish_package

from . import ops
from .ops import (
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

publish_package(__name__)
