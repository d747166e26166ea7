"""Theano's `tensor.var` module."""

from minitheano.extensions.variables import TensorConstant, TensorVariable
