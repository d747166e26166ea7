"""Theano's `gof` module. The definitions are in `minitheano.graph`."""

from typing import TYPE_CHECKING

from minitheano.errors import MissingInputError, missing_names
from minitheano.gof import fg, graph, null_type, op
from minitheano.graph.variables import Constant, Variable
from minitheano.legacy.protocol.op import Apply, Op
from minitheano.legacy.queries import ancestors, inputs, io_toposort, is_same_graph
from minitheano.previews import get_test_value

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
