"""Theano's `version` module: the release of Theano that minitheano follows."""

from minitheano.legacy.alias import THEANO_VERSION
from minitheano.messages.public import publish

version = short_version = full_version = THEANO_VERSION

publish(__name__)
