"""Theano's `updates` module."""

from typing import TYPE_CHECKING

from minitheano.control.loops.arguments import Updates as OrderedUpdates
from minitheano.errors import missing_names

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
