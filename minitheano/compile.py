"""Theano's `compile` module. The definitions are in `minitheano.backend`."""

from typing import TYPE_CHECKING

from minitheano.backend.build import function
from minitheano.backend.function import Function
from minitheano.backend.mode import Mode, NanGuardMode, get_default_mode, get_mode
from minitheano.backend.specs import In, Out, Param
from minitheano.errors import UnusedInputError, missing_names
from minitheano.graph.variables import SharedVariable
from minitheano.ops.leaves import shared
from minitheano.submodules import submodule

function_module = submodule(
    __name__, "function_module", Function=Function, UnusedInputError=UnusedInputError
)
io = submodule(__name__, "io", In=In, Out=Out)
mode = submodule(__name__, "mode", Mode=Mode, get_default_mode=get_default_mode, get_mode=get_mode)
nanguardmode = submodule(__name__, "nanguardmode", NanGuardMode=NanGuardMode)
sharedvalue = submodule(__name__, "sharedvalue", SharedVariable=SharedVariable, shared=shared)

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
