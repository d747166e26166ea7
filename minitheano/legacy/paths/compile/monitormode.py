"""Theano's `compile.monitormode` module."""

from minitheano.compiler.mode import MonitorMode
