"""Theano's `ifelse` module. The definition is in `minitheano.control`."""

from minitheano.control.branches import ifelse
from minitheano.messages.public import publish

publish(__name__)
