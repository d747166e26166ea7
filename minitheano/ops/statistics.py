"""Sums, means, extremes and spreads, with Theano's arguments.

`axis` is None for all axes, an integer, or a sequence of integers. Many of these names are also
Python's, so this module does without the built-in `sum`, `max`, `min`, `any` and `all`.
"""

from typing import Any

import numpy as np

from minitheano.graph.types import dtype_name
from minitheano.graph.variables import Constant, Variable
from minitheano.ops import reductions
from minitheano.ops.casting import cast
from minitheano.ops.functions import sqrt
from minitheano.ops.leaves import Operand, as_variable
from minitheano.ops.logic import isclose, neq
from minitheano.ops.shapes import normalise_axis
from minitheano.settings import config


def normalise_axes(axis: Any, x: Variable) -> tuple[int, ...]:
    if axis is None:
        return tuple(range(x.ndim))
    if isinstance(axis, Constant):
        axis = axis.data.tolist()
    axes = axis if np.ndim(axis) else [axis]
    return tuple(sorted({normalise_axis(number, x.ndim, x) for number in axes}))


def _entries(x: Operand) -> Variable:
    if isinstance(x, bool):
        raise TypeError(
            f"There is nothing to reduce in Python's {x}. On variables, == and != ask whether "
            "they are the same variable. To compare their values, use T.eq and T.neq."
        )
    return as_variable(x)


def _reduce(kind: type[reductions.Reduction], x: Operand, axis: Any, keepdims: bool) -> Variable:
    x = _entries(x)
    return kind(normalise_axes(axis, x), bool(keepdims))(x)


def _accumulate(
    kind: type[reductions.Reduction], x: Operand, axis: Any, dtype: Any, keepdims: bool
) -> Variable:
    """Reduce in the wider of the two dtypes, and give the result as `dtype`."""
    x = _entries(x)
    if dtype is None:
        return _reduce(kind, x, axis, keepdims)
    wider = np.result_type(x.dtype, dtype_name(dtype))
    return cast(_reduce(kind, cast(x, wider), axis, keepdims), dtype)


def sum(
    input: Operand,
    axis: Any = None,
    dtype: Any = None,
    keepdims: bool = False,
    acc_dtype: Any = None,
) -> Variable:
    return _accumulate(reductions.Sum, input, axis, dtype, keepdims)


def prod(
    input: Operand,
    axis: Any = None,
    dtype: Any = None,
    keepdims: bool = False,
    acc_dtype: Any = None,
    no_zeros_in_input: bool = False,
) -> Variable:
    return _accumulate(reductions.Prod, input, axis, dtype, keepdims)


def mean(
    input: Operand,
    axis: Any = None,
    dtype: Any = None,
    op: bool = False,
    keepdims: bool = False,
    acc_dtype: Any = None,
) -> Variable:
    x = _entries(input)
    if not x.type.is_float:
        x, dtype = cast(x, "float64"), config.floatX if dtype is None else dtype
    return _accumulate(reductions.Mean, x, axis, dtype, keepdims)


def var(
    input: Operand, axis: Any = None, ddof: int = 0, keepdims: bool = False, corrected: bool = False
) -> Variable:
    x = as_variable(input)
    if not x.type.is_float:
        return cast(var(cast(x, "float64"), axis, ddof, keepdims), config.floatX)
    squares = (x - mean(x, axis, keepdims=True)) ** 2
    if ddof == 0:
        return mean(squares, axis, keepdims=keepdims)
    freedom = reductions.count(x, normalise_axes(axis, x), x.dtype) - ddof
    return sum(squares, axis, keepdims=keepdims) / freedom


def std(
    input: Operand, axis: Any = None, ddof: int = 0, keepdims: bool = False, corrected: bool = False
) -> Variable:
    return sqrt(var(input, axis, ddof, keepdims))


def max(x: Operand, axis: Any = None, keepdims: bool = False) -> Variable:
    return _reduce(reductions.Max, x, axis, keepdims)


def min(x: Operand, axis: Any = None, keepdims: bool = False) -> Variable:
    return _reduce(reductions.Min, x, axis, keepdims)


def argmax(x: Operand, axis: Any = None, keepdims: bool = False) -> Variable:
    return _reduce(reductions.Argmax, x, axis, keepdims)


def argmin(x: Operand, axis: Any = None, keepdims: bool = False) -> Variable:
    return _reduce(reductions.Argmin, x, axis, keepdims)


def max_and_argmax(a: Operand, axis: Any = None, keepdims: bool = False) -> list[Variable]:
    return [max(a, axis, keepdims), argmax(a, axis, keepdims)]


def any(x: Operand, axis: Any = None, keepdims: bool = False) -> Variable:
    return _reduce(reductions.AnyTrue, x, axis, keepdims)


def all(x: Operand, axis: Any = None, keepdims: bool = False) -> Variable:
    return _reduce(reductions.AllTrue, x, axis, keepdims)


def allclose(
    a: Operand, b: Operand, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Variable:
    return all(isclose(a, b, rtol, atol, equal_nan))


def ptp(a: Operand, axis: Any = None) -> Variable:
    return max(a, axis) - min(a, axis)


def norm(x: Operand, L: float, axis: Any = None, keepdims: bool = False) -> Variable:
    """The L-norm of the entries."""
    size = abs(as_variable(x))
    if L == 0:
        return sum(neq(size, 0), axis, keepdims=keepdims)
    if np.isinf(L):
        return max(size, axis, keepdims) if L > 0 else min(size, axis, keepdims)
    return sum(size ** float(L), axis, keepdims=keepdims) ** (1 / float(L))
