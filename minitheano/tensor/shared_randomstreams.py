"""Theano's `tensor.shared_randomstreams`."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.ops.random.state import RandomStateVariable as RandomStateSharedVariable
from minitheano.ops.random.streams import RandomStreams

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
