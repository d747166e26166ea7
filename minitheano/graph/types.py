"""What is known about a variable before it has a value: its dtype and its static shape."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from . import seams

if TYPE_CHECKING:
    from .variables import Variable

Array: TypeAlias = Any  # a NumPy array, or a NumPy scalar in place of a 0-d one
Operand: TypeAlias = Any  # a variable, or a number or an array that can become a constant

_DTYPE_NAMES = {code: np.dtype(code).name for code in "?bhilqBHILQefd"}  # by NumPy's short codes


def dtype_name(dtype: Any) -> str:
    """NumPy's name for a dtype, such as "int32". None and "floatX" mean the default float."""
    if dtype is None or (isinstance(dtype, str) and dtype == "floatX"):
        return seams.default_float()
    if np.dtype(dtype).char not in _DTYPE_NAMES:
        raise TypeError(f"A tensor holds booleans, integers or floats, not {np.dtype(dtype)}.")
    return _DTYPE_NAMES[np.dtype(dtype).char]


@dataclass(init=False, unsafe_hash=True)
class TensorType(seams.Extensible):
    """A dtype, and the length of each axis where it is known: a matrix has shape (None, None),
    which prints as (?, ?).

    NumPy stretches any axis that turns out to have length 1. Here an axis may stretch, or
    *broadcast*, only if its type says 1. So `grad` knows, without seeing a value, which axes of a
    gradient to sum over.
    """

    dtype: str
    shape: tuple[int | None, ...]

    def __init__(
        self, dtype: Any, broadcastable: Iterable[bool] = (), name: Any = None, *, shape: Any = None
    ) -> None:
        """Give the `shape`, or say only which axes are `broadcastable`. `name` is a mere label."""
        if shape is None:
            shape = [1 if stretches else None for stretches in broadcastable]
        self.dtype, self.shape, self.name = dtype_name(dtype), tuple(shape), name
        self.ndim = len(self.shape)
        self.broadcastable = tuple([length == 1 for length in self.shape])
        self.is_float, self.is_integer = "float" in self.dtype, "int" in self.dtype

    def __call__(self, name: str | None = None) -> Variable:
        """A new input variable of this type."""
        from .variables import Variable

        if not isinstance(name, str | None):
            raise TypeError(
                f"A variable's name must be a string, not {type(name).__name__}. "
                "For a variable that holds a value, use shared(value) or T.constant(value)."
            )
        return Variable(self, name)

    def __str__(self) -> str:
        lengths = ", ".join("?" if length is None else str(length) for length in self.shape)
        return f"{self.dtype} ({lengths})" if self.shape else f"{self.dtype} scalar"
