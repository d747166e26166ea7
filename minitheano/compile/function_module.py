"""Theano's `compile.function_module` module."""

from typing import TYPE_CHECKING

from minitheano.compiler.function import Function
from minitheano.errors import UnusedInputError, missing_names

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
