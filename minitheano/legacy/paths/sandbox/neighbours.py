"""The name of `tensor.nnet.neighbours` before Theano 0.7."""

from minitheano.ops.nnet.neighbours import images2neibs, neibs2images
