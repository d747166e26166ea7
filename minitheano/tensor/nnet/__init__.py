"""Theano's `tensor.nnet`. The definitions are in `minitheano.ops.nnet`."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.ops.convolution_calls import (
    conv2d,
    conv2d_grad_wrt_inputs,
    conv2d_transpose,
    conv3d,
)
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
from minitheano.tensor.nnet import abstract_conv, conv

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
