"""Theano's `sparse.type` module."""

from minitheano.ops.sparse.types import SparseType
