"""Theano's `tensor` module, usually imported as `T`. `basic.py` lists its names."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names, public_names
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
    # `var` names a module too. Loading it takes the name, once, and the function takes it back.
    from minitheano.tensor.var import TensorVariable

    var = basic.var
    __getattr__ = missing_names(globals())
    __all__ = public_names(globals())
    __dir__ = __all__.copy
