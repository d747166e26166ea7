"""Theano's `sparse.sharedvar` module."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.ops.sparse.variables import SparseSharedVariable as SparseTensorSharedVariable

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
