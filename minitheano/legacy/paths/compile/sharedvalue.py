"""Theano's `compile.sharedvalue` module."""

from minitheano.graph.variables import SharedVariable
from minitheano.ops.leaves.shared import shared
