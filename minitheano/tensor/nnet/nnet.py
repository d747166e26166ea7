"""Theano's `tensor.nnet.nnet` module. Most definitions are in `minitheano.ops`."""

from typing import TYPE_CHECKING

from minitheano.ops.nnet.activations import (
    Softmax,
    binary_crossentropy,
    categorical_crossentropy,
    elu,
    hard_sigmoid,
    logsoftmax,
    relu,
    selu,
    sigmoid,
    softmax,
    softplus,
    softsign,
    ultra_fast_sigmoid,
)
from minitheano.ops.nnet.activations import (
    categorical_crossentropy as crossentropy_categorical_1hot,
)
from minitheano.ops.nnet.convolution_calls import (
    conv2d,
    conv2d_grad_wrt_inputs,
    conv2d_transpose,
    conv3d,
)
from minitheano.ops.nnet.layers import (
    batch_normalization,
    confusion_matrix,
    h_softmax,
    sigmoid_binary_crossentropy,
    softmax_with_bias,
)
from minitheano.ops.nnet.variants import separable_conv2d

if TYPE_CHECKING:  # these load on first use: see messages/public.py
    from minitheano.legacy.spellings import (
        crossentropy_softmax_1hot,
        crossentropy_softmax_1hot_with_bias,
    )
