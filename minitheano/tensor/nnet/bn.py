"""Theano's `tensor.nnet.bn`."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.ops.nnet.layers import (
    batch_normalization,
    batch_normalization_test,
    batch_normalization_train,
)

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
