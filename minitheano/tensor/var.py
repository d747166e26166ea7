"""Theano's `tensor.var` module."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.graph.variables import Constant as TensorConstant
from minitheano.graph.variables import Variable as TensorVariable

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
