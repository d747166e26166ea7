"""Theano's `version` module: the release of Theano that minitheano follows."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.legacy.alias import THEANO_VERSION

version = short_version = full_version = THEANO_VERSION

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
