"""Theano's `ifelse` module. The definition is in `minitheano.control`."""

from typing import TYPE_CHECKING

from minitheano.control.branches.ifelse import ifelse
from minitheano.errors import missing_names

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
