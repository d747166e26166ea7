"""Theano's `gradient` module. The definitions are in `minitheano.autodiff`."""

from typing import TYPE_CHECKING

from minitheano.autodiff.grad import grad
from minitheano.autodiff.verify import verify_grad
from minitheano.errors import DisconnectedInputError, GradientError, missing_names
from minitheano.ops.identities import disconnected_grad, zero_grad

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
