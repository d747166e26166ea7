"""`T.TensorType`: the type of `graph/types.py`, with the further methods that Theano's has.

The main one is `convert`, which checks every argument of every call of a compiled function.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from minitheano.graph import types as plain
from minitheano.graph import values
from minitheano.graph.quiet import quietly
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.settings import config

_SCALAR_DTYPES = {int: "int64", float: "float64", np.int64: "int64", np.float32: "float32"}


class TensorType(plain.TensorType):
    """A dtype, and which axes broadcast. Calling a type declares an input.

    >>> print(T.TensorType("float32", [True, False])("x").type)
    float32 (1, ?)
    """

    def make_variable(self, name: str | None = None) -> Variable:
        """A new input of this type, as calling the type gives."""
        return self(name)

    def clone(self, dtype: Any = None, broadcastable: Any = None) -> TensorType:
        """This type, with another dtype or other broadcastable axes."""
        pattern = self.broadcastable if broadcastable is None else broadcastable
        return TensorType(self.dtype if dtype is None else dtype, pattern)

    def filter(self, data: Any, strict: bool = False, allow_downcast: Any = None) -> Array:
        """`data` as an array of this type, by the rules for a function's argument."""
        return self.convert(data, self(), allow_downcast, strict)

    def convert(
        self, value: Any, variable: Variable, allow_downcast: bool | None, strict: bool
    ) -> Array:
        """`value` as an array for `variable`, which has this type and is named in any error.

        By default a conversion must lose no precision, except that a Python float may be rounded to
        the default dtype of floats, `config.floatX`. With `allow_downcast` any numbers are
        converted. With `strict` nothing is, and the value must already be an array of this dtype.
        """
        if type(value) is np.ndarray and value.dtype == self.dtype and value.ndim == self.ndim:
            if self.shape.count(None) == self.ndim:  # the usual case, so it is tested first
                return value
        elif _SCALAR_DTYPES.get(type(value)) == self.dtype and not (self.ndim or strict):
            return np.array(value, self.dtype)  # such as the number of a minibatch, or a rate
        if strict and not (isinstance(value, np.ndarray) and value.dtype == self.dtype):
            is_array = isinstance(value, np.ndarray)
            found = f"one of {value.dtype}" if is_array else type(value).__name__
            raise TypeError(
                f"{variable} is strict: it takes an array of {self.dtype}, not {found}."
            )
        if allow_downcast is None:
            allow_downcast = isinstance(value, float) and self.dtype == config.floatX
        return converted(value, variable, allow_downcast)


def converted(value: Any, variable: Variable, allow_downcast: bool | None) -> Array:
    """`value` as an array for `variable`. Losing precision is an error, unless `allow_downcast`."""
    if allow_downcast:
        array = values.as_numbers(value, variable)
        value = array if array.dtype == variable.dtype else quietly(array.astype)(variable.dtype)
    try:
        return values.convert(value, variable)
    except values.PrecisionError as error:
        raise TypeError(f"{error} A function does that with allow_input_downcast=True.") from None
