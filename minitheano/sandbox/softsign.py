"""Theano's `sandbox.softsign` module."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.ops.nnet.activations import softsign

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
