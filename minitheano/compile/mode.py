"""Theano's `compile.mode` module."""

from typing import TYPE_CHECKING

from minitheano.compiler.mode import Mode, get_default_mode, get_mode, predefined_optimizers
from minitheano.errors import missing_names

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
