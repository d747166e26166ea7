"""Theano's `sandbox` package."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.ops.streams_mrg import MRG_RandomStreams
from minitheano.submodules import submodule

rng_mrg = submodule(__name__, "rng_mrg", MRG_RandomStreams=MRG_RandomStreams)

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
