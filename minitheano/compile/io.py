"""Theano's `compile.io` module."""

from typing import TYPE_CHECKING

from minitheano.compiler.specs import In, Out
from minitheano.errors import missing_names

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
