"""Theano's `configparser` module. The definitions are in `minitheano.settings`."""

from minitheano.messages.public import publish
from minitheano.settings import change_flags, config

publish(__name__)
