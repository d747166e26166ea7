"""Theano's `scan_module.scan_op` module."""

from minitheano.control.loops.op import Scan
