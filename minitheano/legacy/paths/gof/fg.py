"""Theano's `gof.fg` module."""

from minitheano.messages.errors import MissingInputError
