"""Theano's `compile.ops` module."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.legacy.protocol.ready_made import FromFunctionOp, ViewOp, as_op, view_op
from minitheano.legacy.queries import shape_i

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
