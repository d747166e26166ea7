"""Theano's `tensor.sharedvar` module."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.graph.variables import SharedVariable
from minitheano.graph.variables import SharedVariable as ScalarSharedVariable
from minitheano.graph.variables import SharedVariable as TensorSharedVariable

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
