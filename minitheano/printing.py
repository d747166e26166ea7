"""Theano's `printing` module. The definitions are in `minitheano.study`."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.ops.elementwise.probes import Print
from minitheano.study.draw import pydotprint
from minitheano.study.text import debugprint, pp
from minitheano.study.text import pp as pprint

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
