"""Theano's `sandbox` package."""

from minitheano.messages.public import publish_package
from minitheano.ops.random.streams_mrg import MRG_RandomStreams

from . import cuda, neighbours, rng_mrg, softsign

publish_package(__name__)
