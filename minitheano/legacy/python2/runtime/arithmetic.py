"""Python 2's `/` and `round`, and the dtypes that the NumPy of its day gave to arithmetic."""

import math
import operator
import sys
from collections.abc import Callable, Iterable
from numbers import Real
from typing import Any


def div(a: Any, b: Any) -> Any:
    """`a / b`, which rounds down if both are integers: Python's, NumPy's or symbolic ones."""
    if type(a) is int and type(b) is int:
        return a // b
    if type(a) is float and type(b) in (int, float):
        return a / b
    for owner, method, other in ((a, "__div__", b), (b, "__rdiv__", a)):
        if hasattr(type(owner), method) and _kind(owner) is None:
            result = getattr(owner, method)(other)
            if result is not NotImplemented:
                return result
    a, b = _promoted(a, b)
    return a // b if are_integers(a, b) else a / b


def idiv(a: Any, b: Any) -> Any:
    """`a /= b`."""
    if hasattr(type(a), "__idiv__"):
        return a.__idiv__(b)
    if not hasattr(type(a), "__itruediv__"):
        return div(a, b)
    if are_integers(a, b):
        a //= b
    else:
        a /= b
    return a


def is_symbolic(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("minitheano"), "Variable", ()))


def _kind(value: Any) -> str | None:
    """Whose number this is. Others, such as pandas' and sparse matrices, always divided exactly."""
    numpy = sys.modules.get("numpy")
    if is_symbolic(value):
        return "symbolic"
    if numpy and isinstance(value, (numpy.ndarray, numpy.generic)):
        return "numpy"
    return "python" if isinstance(value, (int, list, tuple, range)) else None


def are_integers(a: Any, b: Any) -> bool:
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


def _promoted(a: Any, b: Any) -> tuple[Any, Any]:
    """Operands for which NumPy 2 chooses the dtype that NumPy 1 chose.

    A scalar did not widen an array: `float32_array * np.sqrt(2)` was float32. But a Python number
    did widen a scalar: `0 + np.uint8(200)` was int64.
    """

    def beside(x: Any, other: Any) -> Any:
        if _kind(other) != "numpy":
            return x
        if other.ndim:
            is_scalar = _kind(x) == "numpy" and not x.ndim
            return x.item() if is_scalar and other.dtype.kind == "f" else x
        return sys.modules["numpy"].asarray(x)[()] if type(x) in (int, float) else x

    return beside(a, b), beside(b, a)


def _promoting(operation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda a, b: operation(*_promoted(a, b))


add, sub, mul = map(_promoting, (operator.add, operator.sub, operator.mul))
truediv, iadd = map(_promoting, (operator.truediv, operator.iadd))


def sum(items: Iterable[Any], start: Any = 0) -> Any:
    for item in items:
        start = start + item if type(item) in (int, float) else add(start, item)
    return start


class dividing:
    """`dividing(x)[i] /= n` is Python 2's `x[i] /= n`, and likewise for an attribute."""

    def __init__(self, owner: Any) -> None:
        vars(self)["_owner"] = owner

    def __getitem__(self, key: Any) -> "dividing":
        return dividing(self._owner[key])

    def __getattr__(self, name: str) -> Any:
        return dividing(getattr(self._owner, name))

    def __itruediv__(self, divisor: Any) -> Any:
        return idiv(self._owner, divisor)

    def __setitem__(self, key: Any, value: Any) -> None:
        self._owner[key] = value

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._owner, name, value)


def whole(length: Any) -> Any:
    """A float without its fraction, in a shape too. Anything else is returned as it is."""
    if isinstance(length, (tuple, list)):
        return tuple(map(whole, length))
    return int(float(length)) if isinstance(length, Real) else length


def subscript(index: Any) -> Any:
    """A list with a slice in it indexed an array as a tuple does."""
    has_slice = isinstance(index, list) and any(isinstance(item, slice) for item in index)
    return tuple(index) if has_slice else index


def to_int(value: Any, *base: Any, **options: Any) -> int:
    """NumPy took an array of one entry for a number."""
    return int(entry(value), *base, **options)


def to_float(value: Any) -> float:
    return float(entry(value))


def entry(value: Any) -> Any:
    return value.item() if _kind(value) == "numpy" and value.size == 1 else value


def round(number: Any, ndigits: int = 0) -> float:
    """A float, with halves rounded away from zero."""
    from decimal import ROUND_HALF_UP, Context, Decimal

    if not math.isfinite(value := to_float(number)):
        return value
    unit = Decimal(1).scaleb(-operator.index(ndigits))
    return float(Decimal(value).quantize(unit, ROUND_HALF_UP, Context(prec=1000)))
