"""Make a constant from a value, and read the value of a constant that is passed as an argument.

The second is needed for an argument such as an axis, which must be known while the graph is built.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from minitheano.graph.elementwise import is_python_number
from minitheano.graph.shapes import normalise_axis
from minitheano.graph.types import Array, dtype_name
from minitheano.graph.values import as_numbers
from minitheano.graph.variables import Constant, Variable
from minitheano.settings import config


def fits(number: float, dtype: str) -> bool:
    """Whether `dtype` holds `number` without wrapping, overflowing, or rounding it to zero."""
    if dtype == "bool":
        return isinstance(number, bool)
    if "int" in dtype:
        return np.iinfo(dtype).min <= number <= np.iinfo(dtype).max
    limits = np.finfo(dtype)
    is_special = number in (0, np.inf, -np.inf) or number != number
    return is_special or float(limits.smallest_subnormal) <= abs(number) <= float(limits.max)


def as_wide_numbers(value: Any, purpose: str) -> Array:
    """As `as_numbers`, but Python's integers are int64 even where NumPy's default has 32 bits."""
    array = as_numbers(value, purpose)
    is_default = array.dtype == int and not hasattr(value, "dtype")
    return array.astype("int64", copy=False) if is_default else array


def constant(
    x: Any, name: str | None = None, ndim: int | None = None, dtype: Any = None
) -> Constant:
    """A constant with a copy of `x`. A Python float gets the default float dtype, `config.floatX`,
    unless it does not fit.

    >>> T.constant([1.0, 2.0]).eval()
    array([1., 2.])
    """
    # A plain Python number is *weak*: in 2.0 * x, it takes on the precision of x. See
    # ops/elementwise/dtypes.py.
    weak = is_python_number(x) and dtype is None
    if weak:
        kind = "int64" if isinstance(x, int) else config.floatX
        dtype = kind if fits(x, kind) else "float64"
    data = as_wide_numbers(x if dtype is None else np.asarray(x, dtype_name(dtype)), "a constant")
    if ndim is not None and data.ndim > ndim:
        raise TypeError(f"A value of shape {data.shape} cannot be a {ndim}-d constant.")
    data = np.array(data, dtype_name(data.dtype), ndmin=ndim or 0, copy=None)
    variable = Constant(data, name)
    variable.weak = weak and data.ndim == 0
    return variable


def known_axis(axis: Any, ndim: int, x: object) -> int:
    """`axis` as a plain integer from 0 to ndim - 1. It may be given as negative, or as a constant.

    `x` is the tensor that has `ndim` axes, and is named in any error.
    """
    if isinstance(axis, Variable) and not isinstance(axis, Constant):
        raise TypeError(f"An axis must be a number that is known now, but {axis} is symbolic.")
    return normalise_axis(settled(axis), ndim, x)


def settled(x: Any) -> Any:
    """The value of `x` if it is a constant variable, and otherwise `x` itself.

    This is for an argument that becomes a parameter of an op, such as an axis. The graph then holds
    the value and not the constant, so it is too late to swap the constant for something else, as
    the argument `givens` of `function` would. The constant is therefore marked `is_settled`, and
    `givens` refuses to replace it.
    """
    if not isinstance(x, Constant):
        return x
    x.is_settled = True
    return x.data.tolist()


def note_narrowing(x: Constant, dtypes: Iterable[str]) -> None:
    """Record that `x` gets cast to these dtypes, if they are integer types too small for its own.

    The argument `givens` of `function`, which replaces variables in a graph, can then refuse to
    replace `x` by a value that would overflow in the cast.
    """
    narrower = {dtype for dtype in dtypes if "int" in dtype and not np.can_cast(x.dtype, dtype)}
    if narrower:
        x.narrowed_to = tuple(sorted({*x.narrowed_to, *narrower}))
