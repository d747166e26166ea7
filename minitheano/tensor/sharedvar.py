"""Theano's `tensor.sharedvar` module."""

from minitheano.graph.variables import SharedVariable
from minitheano.graph.variables import SharedVariable as ScalarSharedVariable
from minitheano.graph.variables import SharedVariable as TensorSharedVariable
