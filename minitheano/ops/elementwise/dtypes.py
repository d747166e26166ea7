"""Decide the dtype of a result when the operands have different dtypes. This is *promotion*.

The rules are those of NumPy 2. There a Python number is *weak*: it adopts the dtype of the other
operand, so `2.0 * x` is float32 if x is. We make four exceptions:

- If a Python number does not fit that dtype, the result gets a wider one: int8 + 1000 is int64.
- A Python int beside unsigned data gives a signed result, so `pixels - 128` can be negative.
- Where NumPy would choose float64 although no operand is float64, the result is *floatX*: the
  default dtype of floats, which the user sets as `config.floatX`.
- A *mask*, in this file, is an expression made only of booleans and Python numbers, such as
  `2 * (w > 0) - 1` or `switch(w > 0, 1.0, 0.0)`. A mask combined with float32 gives float32,
  whatever its own dtype.

The rules are applied once, while the graph is built: each Python number becomes a constant of the
chosen dtype, and other operands are cast if need be. After that, every op behaves as in NumPy.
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
    """Build the node for `op(*operands)`, after promoting the operands."""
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
            # A function or its rule may compute on one operand alone. For example, the rule of
            # arctan2 has x**2, which would overflow if x were left as int16. So cast every operand.
            # Operators such as + do not need that.
            promoted = in_one_dtype(promoted)
    result = Apply(op, [*fixed, *promoted]).output
    result.weak = all(map(is_mask, operands))  # a computed variable is `weak` if it is a mask
    return result


def promote(
    operands: Sequence[Operand], *, to_float: bool = False, narrow: bool = True
) -> list[Variable]:
    """Turn the operands into variables on which NumPy's own rules give the dtype that ours ask for.

    `to_float` is for a function such as exp, for which integers become floatX. `narrow=False` is
    for comparisons and bit operations, which must be exact: nothing is then rounded to floatX or to
    float32.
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
    """`x` as a variable, in `dtype` if one is given. A plain value is marked `is_literal`."""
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
    """If the operands other than masks are float32, cast the 64-bit masks to float32 too."""
    variables = [x for x in operands if _weak_value(x) is None]
    if not any(x.dtype == "float32" for x in variables):
        return operands
    masks = [x for x in variables if x.dtype in ("int64", "float64") and is_mask(x)]
    if not masks or common_dtype(x for x in variables if x not in masks) != "float32":
        return operands
    return [cast(x, "float32") if x in masks else x for x in operands]


def _weak_value(x: Operand) -> float | None:
    """The value of `x` if it is a Python number, or a constant made from one. Otherwise None."""
    if isinstance(x, Variable):
        return x.data.item() if isinstance(x, Constant) and x.weak else None
    return x
