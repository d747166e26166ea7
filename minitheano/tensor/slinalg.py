"""Theano's `tensor.slinalg`."""

from minitheano.ops.linalg.equations import Cholesky, Expm, Solve, eigvalsh, expm, kron
from minitheano.ops.linalg.matrices import (
    cholesky,
    solve,
    solve_lower_triangular,
    solve_upper_triangular,
)
from minitheano.ops.linalg.matrices import solve as solve_symmetric
