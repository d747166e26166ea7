"""Theano's `compile.debugmode` module."""

from minitheano.compiler.mode import DebugMode
