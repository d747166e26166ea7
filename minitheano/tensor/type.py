"""Theano's `tensor.type` module."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.graph.types import TensorType

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
