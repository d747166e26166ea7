"""Theano's `compile.ops` module."""

from minitheano.legacy.protocol.ready_made import FromFunctionOp, ViewOp, as_op, view_op
from minitheano.legacy.queries import shape_i
