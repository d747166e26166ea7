"""Theano's `compile` module. Most definitions are in `minitheano.compiler`."""

from minitheano.compiler.build import function
from minitheano.compiler.function import Function
from minitheano.compiler.mode import (
    DebugMode,
    Mode,
    MonitorMode,
    NanGuardMode,
    get_default_mode,
    get_mode,
    predefined_optimizers,
)
from minitheano.compiler.specs import In, Out, Param
from minitheano.graph.variables import SharedVariable
from minitheano.legacy.protocol.from_graph import OpFromGraph
from minitheano.legacy.protocol.ready_made import ViewOp, as_op, view_op
from minitheano.messages.errors import UnusedInputError
from minitheano.messages.public import publish_package
from minitheano.ops.leaves.shared import shared

from . import (
    builders,
    debugmode,
    function_module,
    io,
    mode,
    monitormode,
    nanguardmode,
    ops,
    sharedvalue,
)

publish_package(__name__)
