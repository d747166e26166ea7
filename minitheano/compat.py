"""Theano's `compat` package, which once bridged versions of Python."""

from collections import OrderedDict
from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.submodules import submodule

izip, imap = zip, map
python2x = submodule(__name__, "python2x", OrderedDict=OrderedDict)

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
