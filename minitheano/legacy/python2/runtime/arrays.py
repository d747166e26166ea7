"""NumPy's functions as a Python 2 program knew them. Other code keeps today's."""

import operator
import re
from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

from .arithmetic import are_integers, promoted, whole
from .strings import as_bytes, comparable

__all__ = [
    "array", "asarray", "asanyarray", "divide", "frombuffer", "fromstring", "hstack", "save",
    "savez", "savez_compressed", "stack", "vstack", "zeros", "ones", "empty",
    "argsort", "argpartition", "partition", "floor", "ceil", "trunc", "linspace", "reshape",
    "unique", "histogram", "histogram2d", "histogramdd", "loadtxt", "genfromtxt", "issubdtype",
    "where", "isin", "in1d",
]  # fmt: skip


def _ragged(rows: Any) -> Any:
    """Rows of unequal lengths made an array of objects. Any other value is returned as it is."""
    if not isinstance(rows, (list, tuple)):
        return rows
    try:
        return np.asanyarray(rows)
    except ValueError as error:
        if "inhomogeneous" not in str(error):
            raise
    try:
        return np.array(rows, dtype=object)
    except ValueError:  # such as matrices with the same number of rows
        return np.fromiter(rows, object, len(rows))


def _taking_ragged(make: Any) -> Callable[..., Any]:
    @wraps(make)
    def made(*arguments: Any, **options: Any) -> Any:
        if options.get("copy") is False:  # it meant "only if needed"
            options["copy"] = None
        try:
            return make(*arguments, **options)
        except ValueError:
            if not arguments or any(
                dtype is not None for dtype in (*arguments[1:2], options.get("dtype"))
            ):
                raise
            return make(_ragged(arguments[0]), *arguments[1:], **options)

    return made


def _saving_ragged(write: Any) -> Callable[..., Any]:
    return lambda *values, **named: write(
        *map(_ragged, values), **{k: _ragged(v) for k, v in named.items()}
    )


def _taking_generators(join: Any) -> Callable[..., Any]:
    return lambda arrays, *others, **options: join(
        arrays if hasattr(arrays, "__getitem__") else list(arrays), *others, **options
    )


def _taking_floats(make: Any) -> Callable[..., Any]:
    return lambda shape, *others, **options: make(whole(shape), *others, **options)


zeros, ones, empty = map(_taking_floats, (np.zeros, np.ones, np.empty))
array, asarray, asanyarray = map(_taking_ragged, (np.array, np.asarray, np.asanyarray))
save, savez, savez_compressed = map(_saving_ragged, (np.save, np.savez, np.savez_compressed))
stack, hstack, vstack = map(_taking_generators, (np.stack, np.hstack, np.vstack))


def _ordering_as_before(order: Any) -> Callable[..., Any]:
    """Where equal entries end up decides, for one, which word of a vocabulary gets which index.

    NumPy now sorts with vector instructions, which leave them elsewhere. It has none for long
    doubles, and so still moves those in the old way.
    """

    def ordered(a: Any, *others: Any, **options: Any) -> Any:
        a = np.asarray(a) if isinstance(a, (list, tuple)) else a
        if isinstance(a, np.ndarray) and a.dtype.kind in "iuf":
            wide = a.astype(np.longdouble)
            if np.array_equal(wide.astype(a.dtype), a, equal_nan=True):
                result = order(wide, *others, **options)
                return result.astype(a.dtype) if order is np.partition else result
        return order(a, *others, **options)

    return ordered


def _giving_floats(rounding: Any) -> Callable[..., Any]:
    """`np.ceil(7) / 2` was 3.5."""

    def rounded(*arguments: Any, **options: Any) -> Any:
        result = rounding(*arguments, **options)
        if isinstance(result, (np.ndarray, np.generic)) and result.dtype.kind in "biu":
            return result.astype(np.result_type(result, np.float16))
        return result

    return rounded


argsort, argpartition, partition = map(
    _ordering_as_before, (np.argsort, np.argpartition, np.partition)
)
floor, ceil, trunc = map(_giving_floats, (np.floor, np.ceil, np.trunc))


def _taking_normed(count: Any) -> Callable[..., Any]:
    """`normed` is the old name of `density`, which outranked it."""

    def counted(*arguments: Any, normed: Any = None, **options: Any) -> Any:
        if normed and options.get("density") is None:
            options["density"] = True
        return count(*arguments, **options)

    return counted


def _reading_text(read: Any) -> Callable[..., Any]:
    """A column of dtype "S10" held `str`. Today it would hold bytes, which equal no string."""

    def table(fname: Any, dtype: Any = float, *others: Any, **options: Any) -> Any:
        if isinstance(dtype, str):
            dtype = re.sub(r"\|?S(?=\d|$)|^string$", "U", dtype)
        return read(fname, dtype, *others, **options)

    return table


histogram2d, histogramdd = map(_taking_normed, (np.histogram2d, np.histogramdd))
loadtxt, genfromtxt = map(_reading_text, (np.loadtxt, np.genfromtxt))


def histogram(
    a: Any,
    bins: Any = 10,
    range: Any = None,
    normed: Any = None,
    weights: Any = None,
    density: Any = None,
) -> Any:
    """`normed` divided all counts by the area under them, unlike `density` if bins are unequal."""
    counts, edges = np.histogram(a, bins, range, density, weights)
    is_normed = normed and density is None
    return counts / (counts * np.diff(edges)).sum() if is_normed else counts, edges


def linspace(start: Any, stop: Any, num: Any = 50, *others: Any, **options: Any) -> Any:
    return np.linspace(start, stop, whole(num), *others, **options)


def reshape(a: Any, newshape: Any, order: Any = "C") -> Any:
    return np.reshape(a, whole(newshape), order)


def unique(ar: Any, *others: Any, **options: Any) -> Any:
    """Without an axis, every result was flat."""
    if (
        isinstance(ar, np.ndarray | list | tuple)
        and len(others) < 4
        and options.get("axis") is None
    ):
        ar = np.ravel(_ragged(ar))
    return np.unique(ar, *others, **options)


def issubdtype(dtype: Any, family: Any) -> bool:
    """`float`, `int` and a name such as "float32" stood for their whole family."""
    if not isinstance(family, np.dtype) and getattr(family, "__module__", "") != "numpy":
        family = np.dtype(family).type.mro()[1]
    return np.issubdtype(dtype, family)


class _Ufunc:
    """A function such as `np.multiply`, which chooses its dtype as the operator `*` does."""

    def __init__(self, ufunc: np.ufunc) -> None:
        self._ufunc = ufunc

    def __call__(self, a: Any, b: Any, *others: Any, **options: Any) -> Any:
        return self._ufunc(*promoted(a, b), *others, **options)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._ufunc, name)

    def __reduce__(self) -> Any:
        """A pickle gets NumPy's own function. This reads as `[ufunc][0]`."""
        return operator.getitem, ([self._ufunc], 0)


UFUNCS = {name: _Ufunc(f) for name, f in vars(np).items() if isinstance(f, np.ufunc) and f.nin == 2}


def where(condition: Any, *choices: Any) -> Any:
    return np.where(condition, *(choices and promoted(*choices)))


def isin(element: Any, test_elements: Any, *others: Any, **options: Any) -> Any:
    return np.isin(comparable(element), comparable(test_elements), *others, **options)


def in1d(*arguments: Any, **options: Any) -> Any:
    return isin(*arguments, **options).ravel()


def divide(a: Any, b: Any, *others: Any, **options: Any) -> Any:
    a, b = (np.asarray(x) if isinstance(x, (list, tuple)) else x for x in (a, b))
    is_floor = are_integers(a, b) and np.dtype(options.get("dtype", int)).kind in "biu"
    return UFUNCS["floor_divide" if is_floor else "divide"](a, b, *others, **options)


def frombuffer(buffer: Any, *others: Any, **options: Any) -> Any:
    return np.frombuffer(as_bytes(buffer), *others, **options)


def fromstring(string: Any, *others: Any, **options: Any) -> Any:
    return np.fromstring(as_bytes(string), *others, **options)
