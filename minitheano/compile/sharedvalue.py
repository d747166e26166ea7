"""Theano's `compile.sharedvalue` module."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.graph.variables import SharedVariable
from minitheano.ops.leaves.shared import shared

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
