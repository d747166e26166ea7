"""Theano's `ifelse` module. The definition is in `minitheano.loops`."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.loops.ifelse import ifelse

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
