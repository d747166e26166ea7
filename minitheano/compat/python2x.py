"""Theano's `compat.python2x` module."""

from collections import OrderedDict
from typing import TYPE_CHECKING

from minitheano.errors import missing_names

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
