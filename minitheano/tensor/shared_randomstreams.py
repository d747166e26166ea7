"""Theano's `tensor.shared_randomstreams`."""

from minitheano.ops.random.state import RandomStateVariable as RandomStateSharedVariable
from minitheano.ops.random.streams import RandomStreams
