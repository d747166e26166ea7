"""Theano's `gof.op` module."""

from minitheano.extensions.previews import get_test_value
from minitheano.legacy.protocol.op import Op
