"""Deciding which dtype mixed operands meet in.

The rules are NumPy 2's, with weak Python numbers, and these exceptions:

- A literal that does not fit widens the result.
- A Python int beside unsigned data gives a signed result, so `pixels - 128` can be negative.
- A float64 that no operand asked for is floatX.
- A *mask*, which is made of booleans and literals alone, leaves a float32 neighbour float32.
  `switch(w > 0, 1.0, 0.0)` and `2 * (w > 0) - 1` are masks.

They are applied once, while the graph is built, by typing each literal and inserting casts. From
there on every op behaves exactly as NumPy does.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from minitheano.graph.arithmetic import switch
from minitheano.graph.elementwise import Elementwise, cast, is_python_number, literal, result_dtype
from minitheano.graph.node import Apply
from minitheano.graph.types import Operand, dtype_name
from minitheano.graph.variables import Constant, Variable, as_variable
from minitheano.ops.leaves.constants import fits, note_narrowing
from minitheano.ops.traits import traits
from minitheano.settings import config


def apply_elementwise(op: Elementwise, operands: Sequence[Operand]) -> Variable:
    """`op(*operands)`, by these rules."""
    fixed: list[Variable] = []
    if op is switch:  # its condition has no say in the result's dtype
        fixed, operands = [as_variable(operands[0])], operands[1:]
        promoted = promote(operands)
    else:
        on_integers = result_dtype(op.function, ("int64",) * len(operands)) or ""
        on_floats = result_dtype(op.function, ("float64",) * len(operands))
        is_exact = on_integers == "bool" or on_floats is None  # a comparison or a bit operation
        promoted = promote(operands, to_float=on_integers.startswith("float"), narrow=not is_exact)
        if not (is_exact or op.symbol):
            # A function or its rule may compute on one operand alone, as in the x**2 of arctan2's
            # rule, which would wrap in int16. The operators and their rules never do.
            promoted = in_one_dtype(promoted)
    result = Apply(op, [*fixed, *promoted]).output
    result.weak = all(map(is_mask, operands))
    return result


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
    if "int" in dtype and set(dtypes) <= {"bool"}:  # NumPy's default, which may have 32 bits
        dtype = "int64"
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
    if common_dtype(typed) == dtype:
        return typed
    return [cast(x, dtype) for x in typed]


def as_float(x: Operand) -> Variable:
    """`x` as a variable of floats. Integers and booleans become floatX."""
    return promote([x], to_float=True)[0]


def common_dtype(variables: Iterable[Variable], *dtypes: str) -> str:
    """The dtype in which NumPy would combine the variables, and any further `dtypes`."""
    return np.result_type(*dtypes, *(x.dtype for x in variables)).name


def in_one_dtype(variables: Sequence[Variable], *dtypes: str) -> list[Variable]:
    """The variables, each cast to their `common_dtype`."""
    dtype = common_dtype(variables, *dtypes)
    return [cast(x, dtype) for x in variables]


def _as_operand(x: Operand, dtype: str | None = None) -> Variable:
    if dtype is not None and is_python_number(x):
        return literal(x, dtype)
    if isinstance(x, Constant) and dtype is not None:
        note_narrowing(x, [dtype])
    variable = as_variable(x) if dtype is None else cast(x, dtype)
    if variable is not x and isinstance(variable, Constant):
        variable.is_literal = True
    return variable


def is_mask(x: Operand) -> bool:
    """Whether `x` is made of booleans, and of Python numbers that float32 holds exactly."""
    if (number := _weak_value(x)) is not None:
        is_number = is_python_number(number) and fits(number, "float32")
        return is_number and float(np.float32(number)) == number
    while x.owner and traits(x.owner.op).rearranges:
        x = x.owner.inputs[0]
    return bool(x.weak or x.dtype == "bool")


def _with_narrow_masks(operands: list[Operand]) -> list[Operand]:
    """Beside float32 variables, a mask becomes float32 too."""
    variables = [x for x in operands if _weak_value(x) is None]
    if not any(x.dtype == "float32" for x in variables):
        return operands
    masks = [x for x in variables if x.dtype in ("int64", "float64") and is_mask(x)]
    if not masks or common_dtype(x for x in variables if x not in masks) != "float32":
        return operands
    return [cast(x, "float32") if x in masks else x for x in operands]


def _weak_value(x: Operand) -> float | None:
    """The Python number that `x` is, or was made from."""
    if isinstance(x, Variable):
        return x.data.item() if isinstance(x, Constant) and x.weak else None
    return x
