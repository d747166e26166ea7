"""Theano's `gof.graph` module."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.graph.variables import Constant, Variable
from minitheano.legacy.protocol.op import Apply
from minitheano.legacy.queries import (
    ancestors,
    clone,
    inputs,
    io_toposort,
    is_same_graph,
    ops,
    orphans,
    variables,
)

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
