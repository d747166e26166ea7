"""Theano's `gof.fg` module."""

from typing import TYPE_CHECKING

from minitheano.errors import MissingInputError, missing_names

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
