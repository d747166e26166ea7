"""Theano's `compat.python2x` module."""

from collections import OrderedDict
