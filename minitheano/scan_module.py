"""Theano's `scan_module` package. The definitions are in `minitheano.loops`."""

from typing import TYPE_CHECKING

from minitheano.backend.replacements import clone
from minitheano.errors import missing_names
from minitheano.loops.folds import foldl, foldr, map, reduce
from minitheano.loops.scan import scan, until
from minitheano.ops.queries import equal_computations
from minitheano.submodules import submodule

scan_utils = submodule(
    __name__, "scan_utils", clone=clone, equal_computations=equal_computations, until=until
)

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
