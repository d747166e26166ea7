"""Theano's `tensor.var` module."""

from minitheano.tensor.extensions.variables import TensorConstant, TensorVariable
