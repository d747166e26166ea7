"""Theano's `gof` module. The definitions are in `minitheano.graph`."""

from typing import TYPE_CHECKING

from minitheano.errors import MissingInputError, missing_names
from minitheano.graph.node import Apply
from minitheano.graph.variables import Constant, Variable
from minitheano.ops.queries import ancestors, inputs, io_toposort, is_same_graph
from minitheano.previews import get_test_value
from minitheano.submodules import submodule

graph = submodule(
    __name__,
    "graph",
    Apply=Apply,
    Constant=Constant,
    Variable=Variable,
    ancestors=ancestors,
    inputs=inputs,
    is_same_graph=is_same_graph,
    io_toposort=io_toposort,
)
fg = submodule(__name__, "fg", MissingInputError=MissingInputError)
op = submodule(__name__, "op", get_test_value=get_test_value)

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
