"""Theano's `tensor.nnet`. The definitions are in `minitheano.ops.nnet`."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.ops.nnet import (
    binary_crossentropy,
    categorical_crossentropy,
    elu,
    hard_sigmoid,
    logsoftmax,
    relu,
    sigmoid,
    softmax,
    softplus,
    softsign,
)

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
