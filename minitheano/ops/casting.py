"""Changing dtype, and deciding which dtype mixed operands meet in.

The rules are NumPy 2's, with weak Python numbers, and these exceptions:

- A literal that does not fit widens the result.
- A Python int beside unsigned data gives a signed result, so `pixels - 128` can be negative.
- A float64 that no operand asked for is floatX.
- A *mask*, which is made of booleans and literals alone, leaves a float32 neighbour float32.
  `switch(w > 0, 1.0, 0.0)` and `2 * (w > 0) - 1` are masks.

They are applied once, while the graph is built, by typing each literal and inserting casts. From
there on every op behaves exactly as NumPy does.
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

    `to_float` is for a function such as exp, which takes integers to floatX. Comparisons and bit
    operations turn `narrow` off: they are exact, and a float would only blur them.
    """
    operands = [x if is_python_number(x) else _as_operand(x) for x in operands]
    operands = _with_narrow_masks(operands) if narrow else operands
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
    if "uint" in dtype and int in map(type, literals) and (narrow or dtype != "uint64"):
        dtype = dtype_name(np.result_type(dtype, "int8"))  # for uint64, only float64 is wider

    typed = [x if _weak_value(x) is None else _as_operand(x, dtype) for x in operands]
    if np.result_type(*(x.dtype for x in typed)) == dtype:
        return typed
    return [cast(x, dtype) for x in typed]


def _as_operand(x: Operand, dtype: str | None = None) -> Variable:
    variable = as_variable(x) if dtype is None else cast(x, dtype)
    if variable is not x and isinstance(variable, Constant):
        variable.is_literal = True
    return variable


def is_mask(x: Operand) -> bool:
    """Whether `x` is made of booleans, and of Python numbers that float32 holds exactly."""
    if (number := _weak_value(x)) is not None:
        is_number = is_python_number(number) and fits(number, "float32")
        return is_number and float(np.float32(number)) == number
    while x.owner and x.owner.op.rearranges:
        x = x.owner.inputs[0]
    return bool(x.weak or x.dtype == "bool")


def _with_narrow_masks(operands: list[Operand]) -> list[Operand]:
    """Beside float32 variables, a mask becomes float32 too."""
    variables = [x for x in operands if _weak_value(x) is None]
    if not any(x.dtype == "float32" for x in variables):
        return operands
    masks = [x for x in variables if x.dtype in ("int64", "float64") and is_mask(x)]
    if not masks or np.result_type(*(x.dtype for x in variables if x not in masks)) != "float32":
        return operands
    return [cast(x, "float32") if x in masks else x for x in operands]


def _weak_value(x: Operand) -> float | None:
    """The Python number that `x` is, or was made from."""
    if isinstance(x, Variable):
        return x.data.item() if isinstance(x, Constant) and x.weak else None
    return x
