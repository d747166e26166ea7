"""Make variables out of values: constants and shared variables."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from minitheano.graph.convert import as_numbers
from minitheano.graph.types import TensorType, dtype_name
from minitheano.graph.variables import Constant, SharedVariable, Variable
from minitheano.ops.random_state import RandomStateVariable, packed_state
from minitheano.settings import config

Operand: TypeAlias = Any  # a variable, an array, a number, or a nested list of those


def is_python_number(value: object) -> bool:
    return type(value) in (bool, int, float)  # not isinstance: np.float64 is a subclass of float


def fits(number: float, dtype: str) -> bool:
    """Whether `dtype` holds `number` without wrapping, overflowing, or rounding it to zero."""
    if dtype == "bool":
        return isinstance(number, bool)
    if "int" in dtype:
        return np.iinfo(dtype).min <= number <= np.iinfo(dtype).max
    limits = np.finfo(dtype)
    is_special = number in (0, np.inf, -np.inf) or number != number
    return is_special or float(limits.smallest_subnormal) <= abs(number) <= float(limits.max)


def constant(
    x: Any, name: str | None = None, ndim: int | None = None, dtype: Any = None
) -> Constant:
    """A constant with a copy of `x`. A Python float becomes floatX, unless it does not fit."""
    weak = is_python_number(x) and dtype is None
    if weak:
        kind = "bool" if isinstance(x, bool) else "int64" if isinstance(x, int) else config.floatX
        dtype = kind if fits(x, kind) else "float64"
    data = as_numbers(x if dtype is None else np.asarray(x, dtype_name(dtype)), "a constant")
    if ndim is not None and data.ndim > ndim:
        raise TypeError(f"A value of shape {data.shape} cannot be a {ndim}-d constant.")
    data = np.array(data, dtype_name(data.dtype), ndmin=ndim or 0, copy=None)
    return Constant(data, name, weak=weak and data.ndim == 0)


def as_variable(x: Operand) -> Variable:
    """`x` itself if it is a variable. A list that holds variables is stacked."""
    if isinstance(x, Variable):
        return x
    if _holds_variables(x):
        from minitheano.ops.joining import stack  # that module is built on this one

        return stack(x)
    return constant(x)


def settled(x: Any) -> Any:
    """`x`, or its value if it is a constant, for an argument that becomes a parameter of an op.

    The constant is then not in the graph, so it is marked, and `givens` refuses to replace it.
    """
    if not isinstance(x, Constant):
        return x
    x.is_settled = True
    return x.data.tolist()


def _holds_variables(x: object) -> bool:
    if isinstance(x, list | tuple):
        return any(isinstance(item, Variable) or _holds_variables(item) for item in x)
    return False


def shared(
    value: Any,
    name: str | None = None,
    strict: bool = False,
    allow_downcast: bool | None = None,
    borrow: bool = False,
    broadcastable: Sequence[bool] | None = None,
    target: str = "cpu",
) -> SharedVariable:
    """A variable that keeps `value` between calls. Its shape may change later, but not its rank.

    `set_value` converts a value if nothing is lost by that. With `allow_downcast` it always does,
    and with `strict` it never does. `target` names one of Theano's devices: the value is the same
    wherever it is kept.
    """
    if isinstance(value, np.random.RandomState):
        state = RandomStateVariable(packed_state(value))
        state.name = name
        state.set_value(value, borrow)
        return state
    array = as_numbers(value, name or "a shared variable")
    pattern = [False] * array.ndim if broadcastable is None else broadcastable
    variable = SharedVariable(TensorType(array.dtype, pattern), array, name, allow_downcast)
    variable.set_value(array, borrow)
    variable.strict = strict
    return variable
