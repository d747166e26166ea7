"""What is known about a variable before it has a value: its dtype and its static shape."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from minitheano.settings import config

if TYPE_CHECKING:
    from minitheano.graph.variables import Variable

Array: TypeAlias = Any  # a NumPy array, or a NumPy scalar in place of a 0-d one
StaticShape: TypeAlias = tuple[int | None, ...]

_DTYPE_NAMES = {np.dtype(code): np.dtype(code).name for code in "?bhiqBHIQefd"}


def dtype_name(dtype: Any) -> str:
    """NumPy's name for a dtype. None and "floatX" stand for `config.floatX`."""
    if dtype is None or (isinstance(dtype, str) and dtype == "floatX"):
        return config.floatX
    name = _DTYPE_NAMES.get(np.dtype(dtype).newbyteorder("="))
    if name is None:
        raise TypeError(f"A tensor holds booleans, integers or floats, not {np.dtype(dtype)}.")
    return name


@dataclass(frozen=True, init=False, repr=False)
class TensorType:
    """A dtype, and the length of each axis where it is known (None where it is not).

    Broadcasting is static: only an axis whose *static* length is 1 may stretch. That is what
    lets `grad` know, without any values, which axes of a gradient to sum over.
    """

    dtype: str
    shape: StaticShape

    def __init__(
        self,
        dtype: Any,
        broadcastable: Iterable[bool] = (),
        name: str | None = None,
        *,
        shape: StaticShape | None = None,
    ) -> None:
        if shape is None:
            shape = tuple(1 if stretches else None for stretches in broadcastable)
        object.__setattr__(self, "dtype", dtype_name(dtype))
        object.__setattr__(self, "shape", tuple(shape))

    @cached_property
    def ndim(self) -> int:
        return len(self.shape)

    @cached_property
    def broadcastable(self) -> tuple[bool, ...]:
        return tuple(length == 1 for length in self.shape)

    @property
    def is_float(self) -> bool:
        return self.dtype.startswith("float")

    @property
    def is_integer(self) -> bool:
        return "int" in self.dtype

    def broadcasting_like(self, other: TensorType) -> TensorType:
        """This type, without a length of 1 on any axis that `other` does not let stretch."""
        if self is other:
            return self
        pairs = zip(self.shape, other.shape, strict=True)
        shape = tuple(None if own == 1 and theirs != 1 else own for own, theirs in pairs)
        return self if shape == self.shape else TensorType(self.dtype, shape=shape)

    def __call__(self, name: str | None = None) -> Variable:
        """A new input variable of this type."""
        from minitheano.graph.variables import Variable

        if not isinstance(name, str | None):
            raise TypeError(
                f"A variable's name must be a string, not {type(name).__name__}. "
                "For a variable that holds a value, use shared(value) or T.constant(value)."
            )
        return Variable(self, name)

    def __str__(self) -> str:
        if not self.shape:
            return f"{self.dtype} scalar"
        lengths = ", ".join("?" if length is None else str(length) for length in self.shape)
        return f"{self.dtype} ({lengths})"

    def __repr__(self) -> str:
        return f"TensorType({self.dtype!r}, shape={self.shape})"


@lru_cache(maxsize=1024)
def tensor_type(dtype: str, shape: StaticShape) -> TensorType:
    """Most variables of a graph have one of a few types, so those are made only once."""
    return TensorType(dtype, shape=shape)
