"""Theano's `sandbox.softsign` module."""

from minitheano.ops.nnet.activations import softsign
