"""Theano's `compile` module. The definitions are in `minitheano.backend`."""

from typing import TYPE_CHECKING

from minitheano.backend.build import function
from minitheano.backend.function import Function
from minitheano.backend.mode import Mode, get_default_mode, get_mode
from minitheano.errors import UnusedInputError, missing_names
from minitheano.graph.variables import SharedVariable
from minitheano.ops.leaves import shared

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
