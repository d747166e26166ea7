"""Theano's `tensor.sharedvar` module."""

from minitheano.graph.variables import SharedVariable
from minitheano.tensor.extensions.shared import TensorSharedVariable
from minitheano.tensor.extensions.shared import TensorSharedVariable as ScalarSharedVariable
