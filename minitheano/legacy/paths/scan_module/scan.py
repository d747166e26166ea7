"""Theano's `scan_module.scan` module."""

from minitheano.control.loops.scan import scan
