"""Theano's `compile.builders` module."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.legacy.protocol.from_graph import OpFromGraph

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
