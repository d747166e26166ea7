"""`T.linalg`: the functions of `np.linalg` that build graphs, under NumPy's names."""

from minitheano.ops.linalg.matrices import cholesky_factor as cholesky
from minitheano.ops.linalg.matrices import det, slogdet, solve
from minitheano.ops.linalg.matrices import matrix_inverse as inv
from minitheano.ops.linalg.norms import norm
