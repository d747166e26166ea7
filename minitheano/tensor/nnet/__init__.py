"""Theano's `tensor.nnet` module."""

from minitheano.ops.nnet.activations import gelu, log_softmax, silu
from minitheano.tensor.nnet import abstract_conv, bn, conv, conv3d2d, neighbours, nnet, sigm
from minitheano.tensor.nnet.nnet import *

_NOT_IN_STAR = "gelu log_softmax silu"  # Theano lacks these, so an old program may have its own
