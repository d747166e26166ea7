"""Theano's `misc.pkl_utils` module. The definitions are in `minitheano.legacy.saved`."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.legacy.saved.archives import (
    PersistentNdarrayID,
    PersistentNdarrayLoad,
    PersistentSharedVariableID,
    dump,
    load,
)
from minitheano.legacy.saved.unpicklers import Unpickler as CompatUnpickler

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
