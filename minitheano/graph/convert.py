"""Turn what the user passes for a variable into an array of that variable's type."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from minitheano.graph.types import Array
from minitheano.settings import config

if TYPE_CHECKING:
    from minitheano.graph.variables import Variable


_numpy_dtype = cache(np.dtype)


def convert(
    value: Any, variable: Variable, allow_downcast: bool | None = None, strict: bool = False
) -> Array:
    """`value` as an array that fits `variable`, copied only if its dtype has to change."""
    wanted = variable.type
    if strict and not (isinstance(value, np.ndarray) and value.dtype == wanted.dtype):
        found = f"one of {value.dtype}" if isinstance(value, np.ndarray) else type(value).__name__
        raise TypeError(f"{variable} is strict: it takes an array of {wanted.dtype}, not {found}.")
    array = value if type(value) is np.ndarray else as_numbers(value, variable)
    if array.ndim != len(wanted.shape):
        raise _wrong_shape(array, variable)
    for axis, length in enumerate(wanted.shape):
        if length is not None and array.shape[axis] != length:
            raise _wrong_shape(array, variable)
    if array.dtype is _numpy_dtype(wanted.dtype):
        return array

    if np.can_cast(array.dtype, wanted.dtype):
        return array.astype(wanted.dtype, copy=False)

    with np.errstate(all="ignore"):
        converted = as_numbers(array, variable).astype(wanted.dtype)
    if allow_downcast:
        return converted
    if isinstance(value, float) and wanted.dtype == config.floatX and allow_downcast is None:
        return converted
    # An array is judged by its dtype, and anything else by its values.
    if isinstance(value, np.ndarray) or not np.array_equal(array, converted, equal_nan=True):
        raise TypeError(
            f"{variable} is {wanted.dtype}, and converting the {array.dtype} value given for it "
            f"could lose precision. Convert it with np.asarray(value, dtype={wanted.dtype!r}), "
            "or let a function do so with allow_input_downcast=True."
        )
    return converted


def as_numbers(value: Any, purpose: object) -> Array:
    """`value` as an array of booleans, integers or floats. `purpose` is named in errors."""
    if isinstance(value, np.ndarray) and np.ma.is_masked(value):
        raise TypeError(f"The value for {purpose} is a masked array. Call its .filled(x) first.")
    try:
        array = np.asarray(value)
    except ValueError:
        raise ValueError(f"The value for {purpose} has rows of different lengths.") from None
    if array.dtype.kind not in "biuf":
        found = type(array.flat[0] if array.size else value).__name__
        hint = " A symbolic variable has no value yet." if found.endswith("Variable") else ""
        hint = " Write outputs, updates = scan(...)." if found == "Updates" else hint
        raise TypeError(f"The value for {purpose} must be numbers, but it holds {found}.{hint}")
    return array


def _wrong_shape(array: Array, variable: Variable) -> TypeError:
    return TypeError(
        f"{variable} is a {variable.ndim}-d {variable.type}, but the value given for it is "
        f"{array.ndim}-d, with shape {array.shape}. Reshape the value, or declare the variable "
        "to match it."
    )
