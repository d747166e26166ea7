"""Theano's `tensor.xlogx`."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.ops.elementwise.special import xlogx, xlogy0

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
