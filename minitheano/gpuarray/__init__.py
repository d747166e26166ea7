"""Theano's `gpuarray` package, which says that there is no GPU."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.gpuarray import basic_ops, dnn
from minitheano.legacy.gpu import use

pygpu = None
pygpu_activated = False

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
