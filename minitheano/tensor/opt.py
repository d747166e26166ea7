"""Theano's `tensor.opt` module."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:  # these load on first use: see messages/public.py
    from minitheano.legacy.protocol.ready_made import Assert, assert_op
    from minitheano.legacy.protocol.ready_made import assert_op as assert_
