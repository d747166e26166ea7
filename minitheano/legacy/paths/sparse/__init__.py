"""Theano's `sparse` package. `basic.py` lists its names."""

from minitheano.messages.public import publish_package
from minitheano.ops.sparse.variables import sparse_shared as shared

from . import basic, sharedvar
from .basic import *
from .type import SparseType

publish_package(__name__)
