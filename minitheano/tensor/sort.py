"""Theano's `tensor.sort` module."""

from minitheano.ops.reductions.sorting import argsort, sort
