"""Theano's `tensor.sort` module."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.ops.reductions.sorting import argsort, sort

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
