"""Theano's `compile.function_module` module."""

from minitheano.compiler.function import Function
from minitheano.messages.errors import UnusedInputError
