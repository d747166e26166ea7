"""Theano's `misc` package."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.misc import pkl_utils

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
