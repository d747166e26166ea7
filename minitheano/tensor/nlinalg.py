"""Theano's `tensor.nlinalg`."""

from minitheano.ops.linalg.decompositions import SVD, Eig, Eigh, eig, eigh, qr, svd
from minitheano.ops.linalg.equations import MatrixPinv, pinv, tensorinv, tensorsolve
from minitheano.ops.linalg.matrices import (
    Det,
    MatrixInverse,
    det,
    matrix_dot,
    matrix_inverse,
    matrix_power,
    slogdet,
)
from minitheano.ops.linalg.norms import norm
from minitheano.ops.shapes.diagonals import diag, trace
from minitheano.ops.shapes.diagonals import diag as alloc_diag
from minitheano.ops.shapes.diagonals import diagonal as extract_diag
