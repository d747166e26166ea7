"""Theano's `tensor` module, usually imported as `T`.

The files here have the names of Theano's modules, so that Theano's import paths work. They only
import names, most of them from `minitheano/ops/`, and `basic.py` lists those of `T` itself.
"""

from typing import TYPE_CHECKING

from minitheano.messages.public import publish_package
from minitheano.ops.leaves.shared import shared as _shared
from minitheano.pickling import known_ops as _known_ops
from minitheano.tensor import (
    basic,
    elemwise,
    extra_ops,
    fft,
    linalg,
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

# NumPy's spellings, which Theano lacks. `T.inv` and `T.split` keep Theano's meaning.
# isort: split
from minitheano.graph.arithmetic import sgn as sign
from minitheano.ops.linalg.einsum import einsum
from minitheano.ops.linalg.products import matmul
from minitheano.ops.nnet.activations import logaddexp
from minitheano.ops.reductions.statistics import logsumexp
from minitheano.ops.shapes.axes import (
    broadcast_to,
    flip,
    moveaxis,
    pad,
    take_along_axis,
)
from minitheano.ops.shapes.reshaping import expand_dims
from minitheano.tensor.linalg import cholesky, det, norm, slogdet, solve

# `from theano.tensor import *` leaves them out, or it would hide an old program's own `norm`.
_NOT_IN_STAR = (
    "sign einsum matmul logaddexp logsumexp broadcast_to expand_dims flip moveaxis pad "
    "take_along_axis linalg cholesky det norm slogdet solve"
)

if not TYPE_CHECKING:
    # `T.sort` and `T.var` are each both a module and a function. Importing the module would hide
    # the function, so import the module first and then bind the function.
    from minitheano.tensor.sort import argsort
    from minitheano.tensor.type import TensorType
    from minitheano.tensor.var import TensorVariable

    sort, var = basic.sort, basic.var

_known_ops()  # a program can now hold any op, and may pickle that op on its own
publish_package(__name__)
