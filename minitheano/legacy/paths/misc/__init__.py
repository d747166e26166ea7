"""Theano's `misc` package."""

from minitheano.messages.public import publish_package

from . import pkl_utils

publish_package(__name__)
