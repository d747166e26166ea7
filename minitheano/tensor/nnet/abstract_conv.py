"""Theano's `tensor.nnet.abstract_conv`."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.ops.nnet.convolution_calls import (
    AbstractConv2d_gradInputs,
    AbstractConv2d_gradWeights,
    AbstractConv3d_gradInputs,
    AbstractConv3d_gradWeights,
    conv2d_grad_wrt_inputs,
    conv2d_grad_wrt_weights,
    conv3d,
    get_conv_output_shape,
)
from minitheano.ops.nnet.convolution_calls import abstract_conv2d as conv2d

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
