"""Theano's `tensor.signal`."""

from minitheano.tensor.signal import conv, downsample, pool
