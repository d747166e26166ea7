"""Theano's `tensor.nnet.conv3d2d`."""

from minitheano.ops.nnet.variants import conv3d_time_first as conv3d
