"""Theano's `gof` module. The definitions are in `minitheano.graph`."""

from typing import TYPE_CHECKING

from minitheano.errors import MissingInputError, missing_names
from minitheano.graph.node import Apply
from minitheano.graph.variables import Constant, Variable

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
