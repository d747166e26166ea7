"""Theano's `tensor.nnet`. The definitions are in `minitheano.ops.nnet`."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.ops.convolution_calls import (
    conv2d,
    conv2d_grad_wrt_inputs,
    conv2d_transpose,
    conv3d,
)
from minitheano.ops.layers import (
    batch_normalization,
    confusion_matrix,
    selu,
    separable_conv2d,
    sigmoid_binary_crossentropy,
    softmax_with_bias,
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
from minitheano.ops.nnet import categorical_crossentropy as crossentropy_categorical_1hot
from minitheano.submodules import public_names, submodule
from minitheano.tensor.nnet import abstract_conv, bn, conv

nnet = submodule(__name__, "nnet", **public_names(globals()))
sigm = submodule(__name__, "sigm", sigmoid=sigmoid, hard_sigmoid=hard_sigmoid, softplus=softplus)

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
