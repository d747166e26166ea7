"""Theano's `tensor.signal.pool`."""

from minitheano.ops.nnet.pooling_calls import pool_2d, pool_3d
from minitheano.ops.nnet.variants import Pool, max_pool_2d_same_size
