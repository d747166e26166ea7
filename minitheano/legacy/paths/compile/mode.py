"""Theano's `compile.mode` module."""

from minitheano.compiler.mode import Mode, get_default_mode, get_mode, predefined_optimizers
