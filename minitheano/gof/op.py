"""Theano's `gof.op` module."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.legacy.protocol.op import Op
from minitheano.previews import get_test_value

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
