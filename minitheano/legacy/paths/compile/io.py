"""Theano's `compile.io` module."""

from minitheano.compiler.specs import In, Out
