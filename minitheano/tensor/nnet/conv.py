"""Theano's `tensor.nnet.conv`, the older interface to convolution."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.ops.nnet.convolution_calls import legacy_conv2d as conv2d

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
