"""Python 2's `/` and `round`."""

import math
import operator
import sys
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
    if are_integers(a, b):
        return a // b
    a, b = weakened(a, b)
    return a / b


def idiv(a: Any, b: Any) -> Any:
    """`a /= b`."""
    if hasattr(type(a), "__idiv__"):
        return a.__idiv__(b)
    if not hasattr(type(a), "__itruediv__"):
        return div(a, b)
    return operator.ifloordiv(a, b) if are_integers(a, b) else operator.itruediv(a, b)


def _kind(value: Any) -> str | None:
    """Whose number this is. Others, such as pandas' and sparse matrices, always divided exactly."""
    numpy, theano = sys.modules.get("numpy"), sys.modules.get("minitheano")
    if theano and isinstance(value, theano.Variable):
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


def weakened(a: Any, b: Any) -> tuple[Any, Any]:
    """Before NumPy 2, `float32_array / np.sqrt(2)` was float32: a scalar did not widen an array."""
    if _kind(a) == _kind(b) == "numpy":
        if a.ndim and not b.ndim and a.dtype.kind == "f":
            return a, b.item()
        if b.ndim and not a.ndim and b.dtype.kind == "f":
            return a.item(), b
    return a, b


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


def round(number: Any, ndigits: int = 0) -> float:
    """A float, with halves rounded away from zero."""
    from decimal import ROUND_HALF_UP, Context, Decimal

    if not math.isfinite(value := float(number)):
        return value
    unit = Decimal(1).scaleb(-operator.index(ndigits))
    return float(Decimal(value).quantize(unit, ROUND_HALF_UP, Context(prec=1000)))
