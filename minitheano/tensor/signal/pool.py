"""Theano's `tensor.signal.pool`."""

from minitheano.ops.nnet.pooling_calls import Pool, max_pool_2d_same_size, pool_2d, pool_3d
