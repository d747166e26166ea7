"""Where values enter a graph: inputs, shared variables, and the check that a value fits."""

from typing import Any

import numpy as np

from .quiet import quietly
from .types import Array, TensorType
from .variables import SharedVariable, Variable


def scalar(name: str | None = None, dtype: Any = None) -> Variable:
    """An input with no axes. Without a `dtype` it is a float."""
    return TensorType(dtype, shape=())(name)


def vector(name: str | None = None, dtype: Any = None) -> Variable:
    """An input with one axis, of any length."""
    return TensorType(dtype, shape=(None,))(name)


def matrix(name: str | None = None, dtype: Any = None) -> Variable:
    """An input with two axes, of any lengths."""
    return TensorType(dtype, shape=(None, None))(name)


def ivector(name: str | None = None) -> Variable:
    """A vector of 32-bit integers, such as class numbers."""
    return vector(name, "int32")


def lscalar(name: str | None = None) -> Variable:
    """A 64-bit ("long") integer, such as an index."""
    return scalar(name, "int64")


def shared(value: Any, name: str | None = None, borrow: bool = False) -> SharedVariable:
    """A variable that keeps `value` between calls. Its lengths may change, but not its type."""
    array = as_numbers(value, name or "a shared variable")
    variable = SharedVariable(TensorType(array.dtype, shape=[None] * array.ndim), name)
    variable.set_value(array, borrow)
    return variable


class PrecisionError(TypeError):
    """A value would lose something in the dtype of its variable."""


def convert(value: Any, variable: Variable) -> Array:
    """`value` as an array that fits the type of `variable`. It is copied only if it must be."""
    wanted = variable.type
    array = value if type(value) is np.ndarray else as_numbers(value, variable)
    lengths = zip(wanted.shape, array.shape, strict=False)
    if array.ndim != wanted.ndim or any(known not in (None, n) for known, n in lengths):
        raise TypeError(
            f"{variable} is a {variable.ndim}-d {wanted}, but the value given for it is "
            f"{array.ndim}-d, with shape {array.shape}. Reshape the value, or declare the variable "
            "to match it."
        )
    if array.dtype == wanted.dtype:
        return array
    if np.can_cast(array.dtype, wanted.dtype):  # nothing can be lost, as from int32 to float64
        return array.astype(wanted.dtype)
    converted = quietly(as_numbers(array, variable).astype)(wanted.dtype)
    # A list has no dtype of its own, so it is judged by its values: [1, 2] will do for int32.
    if not isinstance(value, np.ndarray) and np.array_equal(array, converted, equal_nan=True):
        return converted
    raise PrecisionError(
        f"{variable} is {wanted.dtype}, and converting the {array.dtype} value given for it "
        f"could lose precision. Convert it with np.asarray(value, dtype={wanted.dtype!r})."
    )


def as_numbers(value: Any, purpose: object) -> Array:
    """`value` as an array of booleans, integers or floats. An error names its `purpose`."""
    if isinstance(value, np.ndarray) and np.ma.is_masked(value):
        raise TypeError(f"The value for {purpose} is a masked array. Call its .filled(x) first.")
    try:
        array = np.asarray(value)
    except ValueError:
        raise ValueError(f"The value for {purpose} has rows of different lengths.") from None
    if array.dtype.kind not in "biuf":
        found = array.flat[0] if array.size else value
        hint = " A symbolic variable has no value yet." if isinstance(found, Variable) else ""
        kind = type(found).__name__
        raise TypeError(f"The value for {purpose} must be numbers, but it holds {kind}.{hint}")
    return array
