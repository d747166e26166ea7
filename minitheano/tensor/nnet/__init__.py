"""Theano's `tensor.nnet` module."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names, public_names
from minitheano.tensor.nnet import abstract_conv, bn, conv, conv3d2d, neighbours, nnet, sigm
from minitheano.tensor.nnet.nnet import *

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
    __all__ = public_names(globals())
    __dir__ = __all__.copy
