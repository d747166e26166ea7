"""Theano's `gof` module. It only imports names, which are defined elsewhere."""

from minitheano.extensions.previews import get_test_value
from minitheano.graph.variables import Constant, Variable
from minitheano.legacy.protocol.op import Apply, Op
from minitheano.legacy.queries import ancestors, inputs, io_toposort, is_same_graph
from minitheano.messages.errors import MissingInputError
from minitheano.messages.public import publish_package

from . import fg, graph, null_type, op

publish_package(__name__)
