"""Theano's `tensor.nlinalg`."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.ops.diagonals import diag, trace
from minitheano.ops.diagonals import diag as alloc_diag
from minitheano.ops.diagonals import diagonal as extract_diag
from minitheano.ops.linalg import (
    Det,
    MatrixInverse,
    det,
    matrix_dot,
    matrix_inverse,
    matrix_power,
    norm,
    slogdet,
)

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
