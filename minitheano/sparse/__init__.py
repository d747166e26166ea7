"""Theano's `sparse` package. `basic.py` lists its names."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.ops.sparse.variables import sparse_shared as shared
from minitheano.sparse import basic, sharedvar
from minitheano.sparse.basic import *

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
