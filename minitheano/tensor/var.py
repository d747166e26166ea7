"""Theano's `tensor.var` module."""

from minitheano.graph.variables import Constant as TensorConstant
from minitheano.graph.variables import Variable as TensorVariable
