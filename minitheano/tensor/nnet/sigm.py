"""Theano's `tensor.nnet.sigm` module."""

from minitheano.ops.nnet.activations import hard_sigmoid, sigmoid, softplus
from minitheano.ops.nnet.approximations import ultra_fast_sigmoid
