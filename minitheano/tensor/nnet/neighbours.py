"""Theano's `tensor.nnet.neighbours`."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.ops.nnet.neighbours import images2neibs, neibs2images

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
