"""The reductions that users call, such as `T.sum`, `T.var` and `T.max`, with Theano's arguments.

`axis` is an integer, a sequence of integers, or None for all axes. With `keepdims`, a reduced axis
stays, with length 1. The ops themselves are in `kinds.py` and `graph/reductions.py`.

Note that this file defines `sum`, `max`, `min`, `any` and `all`, which hide Python's built-ins
here.
"""

from typing import Any

import numpy as np

from minitheano.graph import reductions
from minitheano.graph.arithmetic import eq, neq, switch
from minitheano.graph.elementwise import cast
from minitheano.graph.reductions import Mean, Reduction, Sum, count
from minitheano.graph.types import Operand, dtype_name
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.elementwise.arithmetic import root
from minitheano.ops.elementwise.dtypes import as_float
from minitheano.ops.elementwise.logic import isclose
from minitheano.ops.leaves.constants import known_axis, settled
from minitheano.ops.reductions.kinds import AllTrue, AnyTrue, Argmin, LogSumExp, Max, Min, Prod
from minitheano.settings import config


def normalise_axes(axis: Any, x: Variable) -> tuple[int, ...]:
    """The `axis` argument as a sorted tuple of axes of `x`, none of them negative."""
    if axis is None:
        return tuple(range(x.ndim))
    axis = settled(axis)
    axes = axis if isinstance(axis, list | tuple) or np.ndim(axis) else [axis]
    return tuple(sorted({known_axis(number, x.ndim, x) for number in axes}))


def _reduce(kind: type[Reduction], x: Operand, axis: Any, keepdims: bool) -> Variable:
    x = as_variable(x)
    return kind.over(x, normalise_axes(axis, x), keepdims)


def _accumulate(
    kind: type[Reduction],
    x: Operand,
    axis: Any,
    dtype: Any,
    keepdims: bool,
    acc_dtype: Any = None,
) -> Variable:
    """Apply the reduction `kind`, with Theano's two options for dtypes.

    `acc_dtype` is the dtype of the running total, and by default is at least as wide as that of
    `x`. `dtype` is that of the result. A total of floats is always kept in 64 bits, and rounded to
    `acc_dtype` once, at the end.
    """
    x = as_variable(x)
    if acc_dtype is None:
        wider = x.dtype if dtype is None else np.result_type(x.dtype, dtype_name(dtype))
        total = _reduce(kind, cast(x, wider), axis, keepdims)
        return total if dtype is None else cast(total, dtype)
    acc_dtype = dtype_name(acc_dtype)
    counts_in_floats = "float" in acc_dtype and not x.type.is_float
    if not (counts_in_floats or np.can_cast(x.dtype, acc_dtype)):
        raise TypeError(
            f"acc_dtype={acc_dtype!r} cannot hold the entries of {x}, which are {x.dtype}. "
            "To convert the result, pass dtype= in its place."
        )
    total = cast(_reduce(kind, cast(x, acc_dtype), axis, keepdims), acc_dtype)
    return cast(total, kind(()).result_dtype(x) if dtype is None else dtype)


def sum(
    input: Operand,
    axis: Any = None,
    dtype: Any = None,
    keepdims: bool = False,
    acc_dtype: Any = None,
) -> Variable:
    """The total along an axis, a list of axes, or all axes.

    `acc_dtype` is the dtype in which the entries are added up, and `dtype` is that of the result.

    >>> T.sum([[1, 2], [3, 4]], axis=0).eval()
    array([4, 6])
    """
    return _accumulate(Sum, input, axis, dtype, keepdims, acc_dtype)


def prod(
    input: Operand,
    axis: Any = None,
    dtype: Any = None,
    keepdims: bool = False,
    acc_dtype: Any = None,
    no_zeros_in_input: bool = False,
) -> Variable:
    """The product along `axis`.

    In Theano, `no_zeros_in_input` chose a quicker gradient. Here one rule is right for all inputs.

    >>> T.prod([2, 3, 4]).eval()
    array(24)
    """
    return _accumulate(Prod, input, axis, dtype, keepdims, acc_dtype)


def mean(
    input: Operand,
    axis: Any = None,
    dtype: Any = None,
    op: bool = False,
    keepdims: bool = False,
    acc_dtype: Any = None,
) -> Variable:
    """The average along `axis`.

    As in Theano, `dtype` and `acc_dtype` apply to the sum that is then divided by the count, and
    `op=True` makes the result float64.

    >>> T.mean([1, 2, 6]).eval()
    array(3.)
    """
    x = as_variable(input)
    if dtype is None and op:
        dtype = "float64"
    is_float = dtype is not None and "float" in dtype_name(dtype)
    result_dtype = dtype if is_float else x.dtype if x.type.is_float else config.floatX
    if acc_dtype is None and (dtype is None or is_float):
        x = x if x.type.is_float else cast(x, "float64")
        return _accumulate(Mean, x, axis, result_dtype, keepdims)
    total = cast(sum(x, axis, dtype, keepdims, acc_dtype), "float64")
    return cast(total / count(x, normalise_axes(axis, x), "float64"), result_dtype)


def var(
    input: Operand, axis: Any = None, ddof: int = 0, keepdims: bool = False, corrected: bool = False
) -> Variable:
    """The variance: the mean of the squared deviations from the mean.

    The sum of the squares is divided by the count minus `ddof`. `corrected` subtracts the mean a
    second time, which removes the rounding error of the first.

    >>> T.var([1.0, 5.0]).eval()
    array(4.)
    """
    if isinstance(ddof, bool):
        raise ValueError("The third argument of var and std is ddof. Write keepdims= by name.")
    x = as_variable(input)
    if not x.type.is_float:
        return cast(var(cast(x, "float64"), axis, ddof, keepdims, corrected), config.floatX)
    deviations = x - mean(x, axis, keepdims=True)
    if corrected:
        deviations = deviations - mean(deviations, axis, keepdims=True)
    if ddof == 0:
        return mean(deviations**2, axis, keepdims=keepdims)
    freedom = count(x, normalise_axes(axis, x), x.dtype) - ddof
    return sum(deviations**2, axis, keepdims=keepdims) / freedom


def std(
    input: Operand, axis: Any = None, ddof: int = 0, keepdims: bool = False, corrected: bool = False
) -> Variable:
    """The square root of `var`. Its gradient is 0 where all the entries are equal.

    >>> T.std([1.0, 5.0]).eval()
    array(2.)
    """
    return root(var(input, axis, ddof, keepdims, corrected), 2)


def max(x: Operand, axis: Any = None, keepdims: bool = False) -> Variable:
    """The largest entry along an axis, a list of axes, or all.

    >>> T.max([[1.0, 4.0], [3.0, 2.0]], axis=0).eval()
    array([3., 4.])
    """
    return _reduce(Max, x, axis, keepdims)


def min(x: Operand, axis: Any = None, keepdims: bool = False) -> Variable:
    """The smallest entry along an axis, a list of axes, or all.

    >>> T.min([[1.0, 4.0], [3.0, 2.0]], axis=0).eval()
    array([1., 2.])
    """
    return _reduce(Min, x, axis, keepdims)


def logsumexp(a: Operand, axis: Any = None, keepdims: bool = False) -> Variable:
    """log(sum(exp(a))) along an axis, a list of axes, or all, computed so that it cannot overflow.

    >>> T.logsumexp([1000.0, -np.inf]).eval()
    array(1000.)
    """
    return _reduce(LogSumExp, as_float(a), axis, keepdims)


def argmax(x: Operand, axis: Any = None, keepdims: bool = False) -> Variable:
    """The position of the largest entry along `axis`. In a tie it is the first.

    >>> T.argmax([1, 7, 7]).eval()
    array(1)
    """
    x = as_variable(x)
    return reductions.argmax(x, normalise_axes(axis, x), keepdims)


def argmin(x: Operand, axis: Any = None, keepdims: bool = False) -> Variable:
    """The position of the smallest entry along `axis`. In a tie it is the first.

    >>> T.argmin([7, 1, 1]).eval()
    array(1)
    """
    return _reduce(Argmin, x, axis, keepdims)


def max_and_argmax(a: Operand, axis: Any = None, keepdims: bool = False) -> list[Variable]:
    """A list of the results of `max` and `argmax`.

    >>> [result.eval().item() for result in T.max_and_argmax([1, 7, 3])]
    [7, 1]
    """
    return [max(a, axis, keepdims), argmax(a, axis, keepdims)]


def any(x: Operand, axis: Any = None, keepdims: bool = False) -> Variable:
    """Whether some entry along `axis` is not zero.

    >>> T.any([0, 3]).eval()
    array(True)
    """
    return _reduce(AnyTrue, x, axis, keepdims)


def all(x: Operand, axis: Any = None, keepdims: bool = False) -> Variable:
    """Whether no entry along `axis` is zero.

    >>> T.all([0, 3]).eval()
    array(False)
    """
    return _reduce(AllTrue, x, axis, keepdims)


def allclose(
    a: Operand, b: Operand, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Variable:
    """Whether `isclose` holds for every entry.

    >>> T.allclose([0.1 + 0.2], [0.3]).eval()
    array(True)
    """
    return all(isclose(a, b, rtol, atol, equal_nan))


def ptp(a: Operand, axis: Any = None) -> Variable:
    """The range from peak to peak: the largest entry less the smallest.

    >>> T.ptp([4.0, 1.0, 6.0]).eval()
    array(5.)
    """
    return max(a, axis) - min(a, axis)


def norm(x: Operand, L: float, axis: Any = None, keepdims: bool = False) -> Variable:
    """sum(|x| ** L) ** (1 / L). Where it has a corner, as at zero, its gradient is 0.

    >>> T.constant([3.0, 4.0]).norm(2).eval()
    array(5.)
    """
    x = as_variable(x)
    if L == 0:
        return sum(neq(x, 0), axis, keepdims=keepdims)
    if np.isinf(L):
        return max(abs(x), axis, keepdims) if L > 0 else min(abs(x), axis, keepdims)
    x = as_float(x)
    # An even power needs no abs, and with abs its second derivative would be wrong where x is 0.
    powers = (x if L % 2 == 0 else abs(x)) ** float(L)
    if L < 1:  # the power is infinitely steep at 0
        powers = switch(eq(x, 0), 0 if L > 0 else np.inf, powers)
    total = sum(powers, axis, keepdims=keepdims)
    return total if L == 1 else root(total, float(L))
