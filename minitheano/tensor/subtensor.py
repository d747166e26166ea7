"""Theano's `tensor.subtensor` module."""

from minitheano.ops.shapes.indexing import inc_subtensor, set_subtensor, take
