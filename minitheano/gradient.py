"""Theano's `gradient` module. Most definitions are in `minitheano.autodiff`."""

from typing import TYPE_CHECKING

import numpy as np  # editors used to complete `np` to `from theano.gradient import np`

from minitheano.autodiff.check import verify_grad
from minitheano.autodiff.forward import Lop, Rop
from minitheano.autodiff.grad import grad
from minitheano.autodiff.undefined import (
    DisconnectedType,
    NullType,
    grad_not_implemented,
    grad_undefined,
    undefined_grad,
)
from minitheano.control.loops.jacobian import hessian, jacobian
from minitheano.messages.errors import (
    DisconnectedInputError,
    GradientError,
    NullTypeGradError,
)
from minitheano.messages.public import publish
from minitheano.ops.elementwise.identities import disconnected_grad, zero_grad
from minitheano.ops.elementwise.identities import zero_grad as consider_constant
from minitheano.ops.elementwise.probes import grad_clip, grad_scale

if TYPE_CHECKING:  # these load on first use: see messages/public.py
    from minitheano.legacy.gradients import numeric_grad, subgraph_grad

publish(__name__)
