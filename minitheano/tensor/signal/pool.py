"""Theano's `tensor.signal.pool`."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.ops.nnet.pooling_calls import pool_2d, pool_3d
from minitheano.ops.nnet.variants import Pool, max_pool_2d_same_size

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
