"""Theano's `tensor.nnet.sigm` module."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.ops.nnet.activations import hard_sigmoid, sigmoid, softplus
from minitheano.ops.nnet.approximations import ultra_fast_sigmoid

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
