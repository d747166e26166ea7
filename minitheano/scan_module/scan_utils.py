"""Theano's `scan_module.scan_utils` module."""

from typing import TYPE_CHECKING

from minitheano.compiler.replacements import clone
from minitheano.control.loops.arguments import until
from minitheano.errors import missing_names
from minitheano.legacy.queries import equal_computations

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
