"""Theano's `tensor.opt` module."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.legacy.protocol.ready_made import Assert, assert_op
from minitheano.legacy.protocol.ready_made import assert_op as assert_

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
