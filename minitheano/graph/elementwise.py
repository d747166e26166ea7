"""An op that applies a NumPy function to each entry. One line defines one:

    tanh = Elementwise("tanh", np.tanh, grad=lambda g, out, x: g * (1 - out**2))

The rule receives g = dcost/dout, the result, and the operands. It returns each operand's share:
g times the partial derivative. It need not think about broadcasting, which gradient.py undoes.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from . import seams
from .extents import Extent, axes_of, broadcast_conditions, broadcast_shape
from .node import Apply
from .op import Gradients, Layout, Op, Refer
from .quiet import quietly
from .types import Array, Operand, dtype_name
from .variables import Constant, Variable, as_variable


@dataclass(eq=False, repr=False)
class Elementwise(Op):
    name: str = field()  # `field()` says that there is no default, although `Op` has one
    function: Callable[..., Array]
    grad: Callable[..., Gradients] = field()
    symbol: str | None = None  # the Python operator that does the same, such as "+"

    # Each of these ops is made once, so it is equal only to itself.
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __call__(self, *operands: Operand) -> Variable:
        if seams.apply_elementwise:
            return seams.apply_elementwise(self, operands)
        # As in NumPy, a Python number adopts the dtype of its neighbours: 2 * x has that of x.
        typed: list[Any] = [x if is_python_number(x) else as_variable(x) for x in operands]
        dtype = np.result_type(*[x if is_python_number(x) else x.dtype for x in typed])
        return super().__call__(*[literal(x, dtype) if is_python_number(x) else x for x in typed])

    def infer(self, *inputs: Variable) -> Layout:
        dtype = result_dtype(self.function, tuple(x.dtype for x in inputs))
        if dtype is None:
            found = ", ".join(f"{x} ({x.dtype})" for x in inputs)
            raise TypeError(
                f"{self.name} cannot take these operands: {found}. "
                "Check their number, and convert their dtypes with T.cast if need be."
            )
        return Layout(dtype, broadcast_shape([axes_of(x) for x in inputs]))

    def equal_lengths(self, *inputs: Variable) -> Iterable[tuple[Extent, Extent]]:
        return broadcast_conditions([axes_of(x) for x in inputs if x.ndim > 0])

    def compute(self, *values: Array) -> Array:
        return self.function(*values)

    def code(self, node: Apply, refer: Refer, *operands: str) -> str:
        if self.symbol and isinstance(self.function, np.ufunc):
            return with_operator(self.symbol, operands)
        return f"{refer(self.function, self.name)}({', '.join(operands)})"


def flat(g: Variable, out: Variable, *inputs: Variable) -> Gradients:
    """The rule of a step function, such as x > 0: zero wherever the derivative exists."""
    return [None] * len(inputs)


def with_operator(symbol: str, operands: Sequence[str]) -> str:
    """Text such as "-x" or "x + y"."""
    return symbol + operands[0] if len(operands) == 1 else f" {symbol} ".join(operands)


@cache
def result_dtype(function: Callable[..., Array], dtypes: tuple[str, ...]) -> str | None:
    """Ask NumPy, by trying the function on ones. None if it refuses such operands."""
    if isinstance(function, np.ufunc) and len(dtypes) != function.nin:
        return None  # NumPy would take an extra operand as the place to write the result
    try:
        return dtype_name(quietly(function)(*(np.ones(1, dtype) for dtype in dtypes)).dtype)
    except TypeError:
        return None


def is_python_number(value: object) -> bool:
    return type(value) in (int, float)  # not isinstance, which would let in np.float64 and bool


def literal(number: float, dtype: Any) -> Constant:
    """A constant for a number that is written inside an expression."""
    constant = Constant(np.array(number, dtype))
    constant.is_literal = True
    return constant


@dataclass(frozen=True, eq=False, repr=False)
class Cast(Op):
    """The same numbers in another dtype."""

    dtype: str
    name = "cast"

    def infer(self, x: Variable) -> Layout:
        return Layout(self.dtype, axes_of(x))

    def compute(self, x: Array) -> Array:
        return x.astype(self.dtype)

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        return g

    def code(self, node: Apply, refer: Refer, x: str) -> str:
        is_one_float = node.output.ndim == 0 and node.output.type.is_float
        return f"np.{self.dtype}({x})" if is_one_float else f"{x}.astype(np.{self.dtype})"


def cast(x: Operand, dtype: Any) -> Variable:
    """`x`, converted to `dtype`."""
    dtype = dtype_name(dtype)
    if is_python_number(x):
        return Constant(np.array(x).astype(dtype))
    variable = as_variable(x)
    return variable if variable.dtype == dtype else Cast(dtype)(variable)
