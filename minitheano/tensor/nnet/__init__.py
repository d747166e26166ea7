"""Theano's `tensor.nnet` module."""

from minitheano.tensor.nnet import abstract_conv, bn, conv, conv3d2d, neighbours, nnet, sigm
from minitheano.tensor.nnet.nnet import *
