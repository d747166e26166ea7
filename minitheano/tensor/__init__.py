"""Theano's `tensor` module, usually imported as `T`. `basic.py` lists its names."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names, public_names
from minitheano.ops.leaves.shared import shared as _shared
from minitheano.tensor import (
    basic,
    elemwise,
    extra_ops,
    fft,
    nlinalg,
    nnet,
    opt,
    shared_randomstreams,
    sharedvar,
    signal,
    slinalg,
    subtensor,
    xlogx,
)
from minitheano.tensor.basic import *

if not TYPE_CHECKING:
    # These name modules too. Loading one takes the name, once, and the function takes it back.
    from minitheano.tensor.sort import argsort
    from minitheano.tensor.var import TensorVariable

    sort, var = basic.sort, basic.var
    __getattr__ = missing_names(globals())
    __all__ = public_names(globals())
    __dir__ = __all__.copy
