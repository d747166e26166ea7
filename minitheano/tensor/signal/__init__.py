"""Theano's `tensor.signal`."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.tensor.signal import conv, downsample, pool

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
