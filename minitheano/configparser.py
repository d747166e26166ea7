"""Theano's `configparser` module. The definitions are in `minitheano.settings`."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.settings import change_flags, config

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
