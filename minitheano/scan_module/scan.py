"""Theano's `scan_module.scan` module."""

from typing import TYPE_CHECKING

from minitheano.control.loops.scan import scan
from minitheano.errors import missing_names

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
