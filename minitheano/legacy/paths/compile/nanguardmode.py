"""Theano's `compile.nanguardmode` module."""

from minitheano.compiler.mode import NanGuardMode
