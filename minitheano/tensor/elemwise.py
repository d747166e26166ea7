"""Theano's `tensor.elemwise` module."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.graph.elementwise import Elementwise as Elemwise
from minitheano.graph.types import TensorType
from minitheano.legacy.spellings import DimShuffle

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
