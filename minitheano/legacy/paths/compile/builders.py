"""Theano's `compile.builders` module."""

from minitheano.legacy.protocol.from_graph import OpFromGraph
