"""Theano's `tensor.type` module."""

from minitheano.ops.leaves.types import TensorType
