"""Theano's `tensor.signal.pool`."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.ops.nnet.pooling_calls import pool_2d, pool_3d

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
