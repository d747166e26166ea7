"""Theano's `tensor.extra_ops`."""

from minitheano.ops.elementwise.identities import identity as cpu_contiguous
from minitheano.ops.reductions.running import cumprod, cumsum, diff
from minitheano.ops.reductions.sorting import bincount, compress, searchsorted, to_one_hot
from minitheano.ops.shapes.diagonals import fill_diagonal, fill_diagonal_offset
from minitheano.ops.shapes.positions import (
    Unique,
    bartlett,
    ravel_multi_index,
    unravel_index,
)
from minitheano.ops.shapes.repeating import repeat
from minitheano.ops.shapes.reshaping import squeeze
