"""Theano's `scan_module` package. The definitions are in `minitheano.control`."""

from typing import TYPE_CHECKING

from minitheano.compiler.replacements import clone
from minitheano.control.loops.arguments import until
from minitheano.control.loops.folds import foldl, foldr, map, reduce
from minitheano.errors import missing_names
from minitheano.legacy.queries import equal_computations
from minitheano.scan_module import scan_utils
from minitheano.scan_module.scan import scan  # the function takes the name of its module

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
