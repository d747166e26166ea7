"""Arithmetic as Python 2 and NumPy 1 did it.

Two things have changed. Python 2's `/` rounded down between integers: `7 / 2` was 3. And NumPy 1
had other rules for the dtype of a result, which `_beside` lists. So translated code calls `div`,
`add`, `mul` and the like in place of the operators.
"""

import functools
import math
import operator
import sys
from collections.abc import Callable, Iterable
from numbers import Real
from typing import Any

from . import is_instance

_PYTHON_NUMBERS = {int, float}


def div(a: Any, b: Any) -> Any:
    """`a / b`, which rounds down if both are integers: Python's, NumPy's or symbolic ones."""
    if type(a) is int and type(b) is int:
        return a // b
    if type(a) is float and type(b) in (int, float):
        return a / b
    # A class of the program's own may define Python 2's methods for `/`.
    for owner, method, other in ((a, "__div__", b), (b, "__rdiv__", a)):
        if hasattr(type(owner), method) and _kind(owner) is None:
            result = getattr(owner, method)(other)
            if result is not NotImplemented:
                return result
    a, b = promoted(a, b)
    return a // b if are_integers(a, b) else a / b


def idiv(a: Any, b: Any) -> Any:
    """`a /= b`."""
    if hasattr(type(a), "__idiv__"):
        return a.__idiv__(b)
    if not hasattr(type(a), "__itruediv__"):
        return div(a, b)
    return OPERATIONS["ifloordiv" if are_integers(a, b) else "itruediv"](a, b)


def _kind(value: Any) -> str | None:
    """Which library's rules for `/` the value follows: "symbolic", "numpy" or "python".

    Gives None for a value that always divided exactly, such as a float or a pandas column.
    """
    if is_instance(value, "minitheano", "Variable"):
        return "symbolic"
    if is_instance(value, "numpy", "ndarray") or is_instance(value, "numpy", "generic"):
        return "numpy"
    return "python" if isinstance(value, (int, list, tuple, range)) else None


def are_integers(a: Any, b: Any) -> bool:
    """Whether Python 2's `a / b` rounded down."""
    kinds = {_kind(a), _kind(b)}
    if None in kinds or kinds == {"python"}:
        return None not in kinds
    np = sys.modules["numpy"]
    arrays = [x if hasattr(x, "dtype") else np.asarray(x) for x in (a, b) if not isinstance(x, int)]
    dtypes = [np.dtype(x.dtype) for x in arrays]
    if "symbolic" not in kinds:
        if np.dtype(object) in dtypes:
            return all(isinstance(n, (int, np.integer)) for x in arrays for n in x.flat)
        return np.result_type(*dtypes).kind in "biu"  # uint64 with int64 is float64
    if not all(dtype.kind in "biu" for dtype in dtypes):
        return False
    setting = sys.modules["minitheano"].config.int_division
    if setting == "raise":
        raise TypeError("`/` between integers is refused, since config.int_division is 'raise'.")
    return setting == "int"


def promoted(a: Any, b: Any) -> tuple[Any, Any]:
    """The two operands, converted so that NumPy 2 chooses the dtype that NumPy 1 chose."""
    return _beside(a, b), _beside(b, a)


def _beside(x: Any, other: Any) -> Any:
    """The operand `x`, converted for arithmetic with `other`. NumPy 1 had these rules:

    0 + np.uint8(200)             is int64     beside a scalar, a Python number has 64 bits
    float32_array * np.sqrt(2)    is float32   a scalar does not widen an array of floats
    uint8_array + 300             is uint16    an integer widens an array only as far as it must
    """
    np: Any = sys.modules.get("numpy")
    if not (hasattr(np, "generic") and isinstance(other, (np.ndarray, np.generic))):
        return x
    if not other.ndim:
        return np.asarray(x)[()] if type(x) in _PYTHON_NUMBERS else x
    is_scalar = isinstance(x, np.generic) or (type(x) is np.ndarray and not x.ndim)
    number = x.item() if is_scalar else x
    if type(number) is int and other.dtype.kind in "iu":
        # ~n is negative and needs as many bits as n, so it leads to a signed dtype that holds n.
        sample = number if other.dtype.kind == "u" else min(number, ~number)
        return np.min_scalar_type(sample).type(number)
    return number if other.dtype.kind in "fc" else x


def _promoting(operation: Callable[..., Any]) -> Callable[..., Any]:
    def operate(a: Any, b: Any, *modulus: Any) -> Any:
        if type(a) in _PYTHON_NUMBERS and type(b) in _PYTHON_NUMBERS:
            return operation(a, b, *modulus)
        return operation(*promoted(a, b), *modulus)

    return operate


# `add` is Python 2's `a + b`, and `iadd` is its `a += b`.
OPERATIONS = {
    name: _promoting(getattr(operator, name))
    for plain in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "lshift", "rshift")
    for name in (plain, f"i{plain}")
} | {"pow": _promoting(pow)}  # the builtin, which may take a modulus too


def sum(items: Iterable[Any], start: Any = 0) -> Any:
    return functools.reduce(OPERATIONS["add"], items, start)


class updating:
    """`updating(x)[i] += n` is Python 2's `x[i] += n`, and likewise for `/=` or an attribute.

    Python reads the entry, applies the operator to it, and stores the result. The read gives
    another `updating`, so that the operator is one of the methods below.
    """

    def __init__(self, value: Any) -> None:
        vars(self)["_value"] = value

    def __getitem__(self, key: Any) -> "updating":
        return updating(self._value[key])

    def __getattr__(self, name: str) -> Any:
        return updating(getattr(self._value, name))

    def __setitem__(self, key: Any, value: Any) -> None:
        self._value[key] = value

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._value, name, value)

    def _apply(self, operation: Any, operand: Any) -> Any:
        return operation(self._value, operand)

    for _name, _operation in (OPERATIONS | {"itruediv": idiv}).items():
        locals()[f"__{_name}__"] = functools.partialmethod(_apply, _operation)


def whole(length: Any) -> Any:
    """Old NumPy accepted a float as a length, as in `np.zeros(4.0)`. Turn such a float into an int.

    A shape has each of its floats converted. Anything else is returned as it is.
    """
    if isinstance(length, (tuple, list)):
        return tuple(map(whole, length))
    return int(float(length)) if isinstance(length, Real) else length


def subscript(index: Any) -> Any:
    """Old NumPy read `x[[slice(2), 0]]` as `x[:2, 0]`. So such a list becomes a tuple."""
    has_slice = isinstance(index, list) and any(isinstance(item, slice) for item in index)
    return tuple(index) if has_slice else index


def entry(value: Any) -> Any:
    """The number in an array of one entry. Old NumPy accepted such an array as a number."""
    return value.item() if is_instance(value, "numpy", "ndarray") and value.size == 1 else value


def to_int(value: Any = 0, *base: Any, **options: Any) -> int:
    return int(entry(value), *base, **options)


def to_float(value: Any = 0) -> float:
    return float(entry(value))


def round(number: Any, ndigits: int = 0) -> float:
    """Python 2's `round` gave a float, and rounded halves away from zero: 2.5 became 3.0."""
    from decimal import ROUND_HALF_UP, Context, Decimal

    if not math.isfinite(value := to_float(number)):
        return value
    unit = Decimal(1).scaleb(-operator.index(ndigits))
    return float(Decimal(value).quantize(unit, ROUND_HALF_UP, Context(prec=1000)))
