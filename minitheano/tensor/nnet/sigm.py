"""Theano's `tensor.nnet.sigm` module."""

from minitheano.ops.nnet.activations import hard_sigmoid, sigmoid, softplus, ultra_fast_sigmoid
