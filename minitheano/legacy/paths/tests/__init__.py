"""Theano's `tests` module."""

from minitheano.messages.public import publish_package

from . import unittest_tools

publish_package(__name__)
