"""Theano's `tensor.basic` module. Most definitions are in `minitheano.ops`."""

from typing import TYPE_CHECKING

from minitheano.autodiff.check import verify_grad
from minitheano.autodiff.forward import Lop, Rop
from minitheano.autodiff.grad import grad
from minitheano.control.loops.jacobian import hessian, jacobian
from minitheano.extensions.variables import TensorConstant, TensorVariable
from minitheano.graph.arithmetic import (
    abs_,
    and_,
    eq,
    exp,
    ge,
    gt,
    int_div,
    invert,
    le,
    log,
    lt,
    maximum,
    mod,
    neg,
    neq,
    or_,
    power,
    sgn,
    sub,
    switch,
    tanh,
    true_div,
)
from minitheano.graph.arithmetic import and_ as bitwise_and
from minitheano.graph.arithmetic import int_div as floor_div
from minitheano.graph.arithmetic import invert as bitwise_not
from minitheano.graph.arithmetic import or_ as bitwise_or
from minitheano.graph.arithmetic import power as pow
from minitheano.graph.arithmetic import switch as where
from minitheano.graph.elementwise import Elementwise as Elemwise
from minitheano.graph.elementwise import cast
from minitheano.graph.shapes import dimshuffle, fill
from minitheano.graph.shapes import fill as second
from minitheano.graph.variables import Constant, SharedVariable, Variable
from minitheano.messages.errors import NotScalarConstantError
from minitheano.ops.elementwise.arithmetic import (
    add,
    ceil,
    floor,
    inv,
    iround,
    mul,
    round,
    round_half_away_from_zero,
    round_half_to_even,
    sqr,
    trunc,
)
from minitheano.ops.elementwise.arithmetic import sqr as square
from minitheano.ops.elementwise.functions import (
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
    exp2,
    expm1,
    log1p,
    log2,
    log10,
    rad2deg,
    sin,
    sinh,
    sqrt,
    tan,
)
from minitheano.ops.elementwise.identities import identity as tensor_copy
from minitheano.ops.elementwise.identities import zero_grad as consider_constant
from minitheano.ops.elementwise.logic import clip, isclose, isinf, isnan, minimum, xor
from minitheano.ops.elementwise.logic import xor as bitwise_xor
from minitheano.ops.elementwise.special import (
    chi2sf,
    erf,
    erfc,
    erfcinv,
    erfcx,
    erfinv,
    gamma,
    gammaln,
    psi,
    tri_gamma,
)
from minitheano.ops.leaves.constants import constant
from minitheano.ops.leaves.inputs import *
from minitheano.ops.leaves.types import TensorType
from minitheano.ops.linalg.products import batched_dot, batched_tensordot, dot, outer, tensordot
from minitheano.ops.reductions.running import cumprod, cumsum
from minitheano.ops.reductions.sorting import (
    argsort,
    bincount,
    flatnonzero,
    nonzero,
    nonzero_values,
    sort,
)
from minitheano.ops.reductions.statistics import (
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
from minitheano.ops.shapes.broadcasting import addbroadcast, patternbroadcast, shape, unbroadcast
from minitheano.ops.shapes.creation import alloc, arange, eye, identity_like, ones, tri, zeros
from minitheano.ops.shapes.diagonals import diag, diagonal, fill_diagonal, tril, triu
from minitheano.ops.shapes.filling import ones_like, zeros_like
from minitheano.ops.shapes.indexing import inc_subtensor, set_subtensor, take
from minitheano.ops.shapes.joining import concatenate, join, stack
from minitheano.ops.shapes.positions import choose
from minitheano.ops.shapes.repeating import (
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
from minitheano.ops.shapes.reshaping import (
    as_tensor_variable,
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
from minitheano.ops.shapes.reshaping import as_tensor_variable as as_tensor
from minitheano.settings import config

if TYPE_CHECKING:  # these load on first use: see messages/public.py
    from minitheano.legacy.protocol.op import Apply, Op
    from minitheano.legacy.queries import (
        as_index_variable,
        get_scalar_constant_value,
        get_vector_length,
    )
    from minitheano.legacy.spellings import (
        DimShuffle,
        Rebroadcast,
        all_dtypes,
        complex_dtypes,
        continuous_dtypes,
        discrete_dtypes,
        float_dtypes,
        int_dtypes,
        integer_dtypes,
        inverse_permutation,
        largest,
        permute_row_elements,
        smallest,
        uint_dtypes,
    )
