"""Theano's `tensor.extra_ops`."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.ops.diagonals import fill_diagonal
from minitheano.ops.repeating import repeat
from minitheano.ops.reshaping import squeeze
from minitheano.ops.running import cumprod, cumsum, diff
from minitheano.ops.sorting import bincount, compress, searchsorted, to_one_hot

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
