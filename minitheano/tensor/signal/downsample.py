"""The name of `tensor.signal.pool` before Theano 0.8."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.ops.nnet.pooling_calls import pool_2d as max_pool_2d
from minitheano.ops.nnet.variants import max_pool_2d_same_size

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
