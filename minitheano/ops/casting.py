"""Changing dtype, and deciding which dtype mixed operands meet in.

The rules are NumPy 2's, with weak Python numbers, and two exceptions: a literal that does not
fit widens the result, and a float64 that no operand asked for is floatX. They are applied once,
while the graph is built, by typing each literal and inserting casts. From there on every op
behaves exactly as NumPy does.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from minitheano.graph.extents import axes_of
from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients, Layout, Op, Refer
from minitheano.graph.types import Array, dtype_name
from minitheano.graph.variables import Constant, Variable
from minitheano.ops.leaves import Operand, as_variable, fits, is_python_number
from minitheano.settings import config


@dataclass(frozen=True, eq=False, repr=False)
class Cast(Op):
    dtype: str

    name = "cast"
    is_elementwise = True

    def infer(self, x: Variable) -> Layout:
        return Layout(self.dtype, axes_of(x))

    def compute(self, x: Array) -> Array:
        return x.astype(self.dtype)

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        return g

    def can_fail(self, x: Variable) -> bool:
        return False

    def notation(self, x: str) -> str:
        return f"{self.dtype}({x})"

    def code(self, node: Apply, refer: Refer, x: str) -> str:
        if node.output.ndim == 0 and node.output.type.is_float:
            return f"np.{self.dtype}({x})"
        return f"{x}.astype(np.{self.dtype})"


def cast(x: Operand, dtype: Any) -> Variable:
    dtype = dtype_name(dtype)
    if is_python_number(x) and fits(x, dtype):
        return Constant(np.array(x, dtype))
    x = as_variable(x)
    return x if x.dtype == dtype else Cast(dtype)(x)


def promote(
    operands: Sequence[Operand], *, to_float: bool = False, narrow: bool = True
) -> list[Variable]:
    """The operands as variables on which NumPy computes in the dtype that our rules ask for.

    `to_float` is for a function such as exp, which takes integers to floatX. Comparisons turn
    `narrow` off: their result is bool anyway, and floatX would only blur it.
    """
    operands = [x if is_python_number(x) else as_variable(x) for x in operands]
    literals = [number for number in map(_weak_value, operands) if number is not None]
    dtypes = [x.dtype for x in operands if _weak_value(x) is None]

    dtype = dtype_name(np.result_type(*dtypes, *(type(number)() for number in literals)))
    if to_float and not dtype.startswith("float"):
        dtype = config.floatX
    if narrow and dtype == "float64" and "float64" not in dtypes:
        dtype = config.floatX
    if not all(fits(number, dtype) for number in literals):
        stays_whole = "int" in dtype and all(fits(number, "int64") for number in literals)
        dtype = dtype_name(np.result_type(dtype, "int64" if stays_whole else "float64"))

    typed = [x if _weak_value(x) is None else cast(x, dtype) for x in operands]
    if np.result_type(*(x.dtype for x in typed)) == dtype:
        return typed
    return [cast(x, dtype) for x in typed]


def _weak_value(x: Operand) -> float | None:
    """The Python number that `x` is, or was made from."""
    if isinstance(x, Variable):
        return x.data.item() if isinstance(x, Constant) and x.weak else None
    return x
