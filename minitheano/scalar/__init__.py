"""Theano's `scalar` module, as far as programs on tensors use it."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.scalar import basic
from minitheano.scalar.basic import float32, float64, int32, int64, upcast

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
