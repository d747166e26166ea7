"""Theano's `gof.op` module."""

from minitheano.legacy.protocol.op import Op
from minitheano.tensor.extensions.previews import get_test_value
