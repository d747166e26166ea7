"""Theano's `updates` module."""

from minitheano.control.loops.arguments import Updates as OrderedUpdates
from minitheano.messages.public import publish

publish(__name__)
