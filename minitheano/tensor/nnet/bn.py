"""Theano's `tensor.nnet.bn`."""

from minitheano.ops.nnet.layers import (
    batch_normalization,
    batch_normalization_test,
    batch_normalization_train,
)
