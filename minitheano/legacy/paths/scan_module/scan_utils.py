"""Theano's `scan_module.scan_utils` module."""

from minitheano.compiler.replacements import clone
from minitheano.control.loops.arguments import until
from minitheano.legacy.queries import equal_computations
