"""Theano's `tensor.nnet.neighbours`."""

from minitheano.ops.nnet.neighbours import images2neibs, neibs2images
