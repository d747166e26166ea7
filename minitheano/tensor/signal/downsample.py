"""The name of `tensor.signal.pool` before Theano 0.8."""

from minitheano.ops.nnet.pooling_calls import max_pool_2d_same_size
from minitheano.ops.nnet.pooling_calls import pool_2d as max_pool_2d
