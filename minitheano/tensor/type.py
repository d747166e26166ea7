"""Theano's `tensor.type` module."""

from minitheano.graph.types import TensorType
