"""Theano's `tensor.sharedvar` module."""

from minitheano.extensions.shared import TensorSharedVariable
from minitheano.extensions.shared import TensorSharedVariable as ScalarSharedVariable
from minitheano.graph.variables import SharedVariable
