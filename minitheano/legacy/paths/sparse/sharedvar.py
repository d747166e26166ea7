"""Theano's `sparse.sharedvar` module."""

from minitheano.ops.sparse.variables import SparseSharedVariable as SparseTensorSharedVariable
