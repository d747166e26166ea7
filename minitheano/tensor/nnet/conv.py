"""Theano's `tensor.nnet.conv`, the older interface to convolution."""

from minitheano.ops.nnet.convolution_calls import legacy_conv2d as conv2d
