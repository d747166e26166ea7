"""Theano's `gof.graph` module."""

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
