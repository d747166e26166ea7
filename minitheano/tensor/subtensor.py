"""Theano's `tensor.subtensor` module."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.ops.shapes.indexing import inc_subtensor, set_subtensor, take

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
