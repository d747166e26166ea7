"""Theano's `sandbox.rng_mrg` module."""

from minitheano.ops.random.streams_mrg import MRG_RandomStreams
