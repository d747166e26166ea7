"""Theano's `compile` module. The definitions are in `minitheano.compiler`."""

from typing import TYPE_CHECKING

from minitheano.compile import function_module, io, mode, nanguardmode, sharedvalue
from minitheano.compiler.build import function
from minitheano.compiler.function import Function
from minitheano.compiler.mode import Mode, NanGuardMode, get_default_mode, get_mode
from minitheano.compiler.specs import In, Out, Param
from minitheano.errors import UnusedInputError, missing_names
from minitheano.graph.variables import SharedVariable
from minitheano.ops.leaves.shared import shared

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
