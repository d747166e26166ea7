"""Theano's `compat` package, which once bridged versions of Python."""

from collections import OrderedDict
from typing import TYPE_CHECKING

from minitheano.compat import python2x
from minitheano.errors import missing_names

izip, imap = zip, map

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
