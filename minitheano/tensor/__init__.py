"""Theano's `tensor` module, usually imported as `T`. The definitions are in `minitheano.ops`."""

from typing import TYPE_CHECKING

from minitheano.autodiff.forward import Lop, Rop
from minitheano.autodiff.grad import grad
from minitheano.autodiff.verify import verify_grad
from minitheano.errors import missing_names
from minitheano.graph.types import TensorType
from minitheano.graph.variables import Constant, SharedVariable, Variable
from minitheano.graph.variables import Constant as TensorConstant
from minitheano.graph.variables import Variable as TensorVariable
from minitheano.loops.jacobian import hessian, jacobian
from minitheano.ops.arithmetic import (
    abs_,
    add,
    ceil,
    floor,
    int_div,
    inv,
    iround,
    mod,
    mul,
    neg,
    power,
    round,
    round_half_away_from_zero,
    round_half_to_even,
    sgn,
    sqr,
    sub,
    true_div,
    trunc,
)
from minitheano.ops.arithmetic import int_div as floor_div
from minitheano.ops.arithmetic import power as pow
from minitheano.ops.arithmetic import sqr as square
from minitheano.ops.casting import cast
from minitheano.ops.creation import alloc, arange, eye, identity_like, ones, tri, zeros
from minitheano.ops.diagonals import diag, diagonal, fill_diagonal, tril, triu
from minitheano.ops.elementwise import Elementwise as Elemwise
from minitheano.ops.filling import fill, ones_like, zeros_like
from minitheano.ops.filling import fill as second
from minitheano.ops.functions import (
    arccos,
    arccosh,
    arcsin,
    arcsinh,
    arctan,
    arctan2,
    arctanh,
    cos,
    cosh,
    deg2rad,
    exp,
    exp2,
    expm1,
    log,
    log1p,
    log2,
    log10,
    rad2deg,
    sin,
    sinh,
    sqrt,
    tan,
    tanh,
)
from minitheano.ops.identities import zero_grad as consider_constant
from minitheano.ops.indexing import inc_subtensor, set_subtensor, take
from minitheano.ops.inputs import *
from minitheano.ops.joining import concatenate, join, stack
from minitheano.ops.layers import batched_tensordot
from minitheano.ops.leaves import constant
from minitheano.ops.logic import (
    and_,
    clip,
    eq,
    ge,
    gt,
    invert,
    isclose,
    isinf,
    isnan,
    le,
    lt,
    maximum,
    minimum,
    neq,
    or_,
    switch,
    xor,
)
from minitheano.ops.logic import and_ as bitwise_and
from minitheano.ops.logic import invert as bitwise_not
from minitheano.ops.logic import or_ as bitwise_or
from minitheano.ops.logic import switch as where
from minitheano.ops.logic import xor as bitwise_xor
from minitheano.ops.products import batched_dot, dot, outer, tensordot
from minitheano.ops.queries import get_vector_length
from minitheano.ops.repeating import (
    horizontal_stack,
    mgrid,
    ogrid,
    repeat,
    roll,
    split,
    stacklists,
    tile,
    vertical_stack,
)
from minitheano.ops.reshaping import (
    as_tensor_variable,
    dimshuffle,
    flatten,
    reshape,
    shape_padaxis,
    shape_padleft,
    shape_padright,
    specify_shape,
    squeeze,
    swapaxes,
    transpose,
)
from minitheano.ops.reshaping import as_tensor_variable as as_tensor
from minitheano.ops.running import cumprod, cumsum
from minitheano.ops.shapes import addbroadcast, patternbroadcast, shape, unbroadcast
from minitheano.ops.sorting import argsort, bincount, flatnonzero, nonzero, nonzero_values, sort
from minitheano.ops.special import erf, erfc, gamma, gammaln, psi, tri_gamma
from minitheano.ops.statistics import (
    all,
    allclose,
    any,
    argmax,
    argmin,
    max,
    max_and_argmax,
    mean,
    min,
    prod,
    ptp,
    std,
    sum,
    var,
)
from minitheano.settings import config
from minitheano.submodules import public_names, submodule
from minitheano.tensor import extra_ops, nlinalg, nnet, shared_randomstreams, signal, slinalg, xlogx

basic = submodule(__name__, "basic", **public_names(globals()))
sharedvar = submodule(
    __name__, "sharedvar", TensorSharedVariable=SharedVariable, ScalarSharedVariable=SharedVariable
)

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
