"""Theano's `tests` module."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.tests import unittest_tools

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
