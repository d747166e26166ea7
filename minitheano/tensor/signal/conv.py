"""Theano's `tensor.signal.conv`."""

from minitheano.ops.nnet.convolution_calls import signal_conv2d as conv2d
