"""Theano's `tensor.nnet.conv3d2d`."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.ops.nnet.variants import conv3d_time_first as conv3d

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
