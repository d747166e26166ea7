"""Theano's `scalar` module, as far as programs on tensors use it."""

from minitheano.messages.public import publish_package

from . import basic
from .basic import float32, float64, int32, int64, upcast

publish_package(__name__)
