"""Theano's `sparse.type` module."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.ops.sparse.types import SparseType

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
