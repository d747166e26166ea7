"""Theano's `gof.null_type` module."""

from typing import TYPE_CHECKING

from minitheano.autodiff.undefined import NullType
from minitheano.errors import missing_names

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
