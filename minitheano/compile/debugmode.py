"""Theano's `compile.debugmode` module."""

from typing import TYPE_CHECKING

from minitheano.compiler.mode import DebugMode
from minitheano.errors import missing_names

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
