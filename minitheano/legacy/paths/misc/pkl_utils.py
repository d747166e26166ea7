"""Theano's `misc.pkl_utils` module. The definitions are in `minitheano.legacy.saved`."""

from minitheano.legacy.saved.archives import (
    PersistentNdarrayID,
    PersistentNdarrayLoad,
    PersistentSharedVariableID,
    dump,
    load,
)
from minitheano.legacy.saved.unpicklers import Unpickler as CompatUnpickler
