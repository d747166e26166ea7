"""Theano's `gof.null_type` module."""

from minitheano.autodiff.undefined import NullType
