"""Theano's `sandbox` package."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.ops.random.streams_mrg import MRG_RandomStreams
from minitheano.sandbox import cuda, neighbours, rng_mrg, softsign

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
