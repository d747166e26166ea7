"""Theano's `tensor.xlogx`."""

from minitheano.ops.elementwise.special import xlogx, xlogy0
