"""NumPy's functions as a Python 2 program knew them.

Only translated code sees these, in the module that its `import numpy` gives. NumPy itself is not
changed, so libraries keep today's functions.

Each function below is given `today`, which is today's NumPy function, and then the program's
arguments. The table at the end says which of NumPy's functions each of them replaces. A docstring
in the past tense tells what old NumPy did.
"""

import operator
import re
from functools import partial, update_wrapper
from typing import Any

import numpy as np

from ...surroundings import NUMPY_STAR_NAMES
from . import Function, taking
from .arithmetic import are_integers, promoted, whole
from .strings import as_bytes, comparable


def _ragged(rows: Any) -> Any:
    """A list as an array. Rows of unequal lengths give an array of objects, as they once did."""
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


def _array(today: Function, *arguments: Any, **options: Any) -> Any:
    """Without a dtype, the rows could have unequal lengths."""
    if options.get("copy") is False:  # it meant "only if needed"
        options["copy"] = None
    try:
        return today(*arguments, **options)
    except ValueError:
        if any(dtype is not None for dtype in (*arguments[1:2], options.get("dtype"))):
            raise
        return taking(_ragged, today)(*arguments, **options)


def _stack(today: Function, arrays: Any, *others: Any, **options: Any) -> Any:
    """The arrays could come from a generator."""
    return today(arrays if hasattr(arrays, "__getitem__") else list(arrays), *others, **options)


def _zeros(today: Function, shape: Any, *others: Any, **options: Any) -> Any:
    """A length could be a float, as in `np.zeros(4.0)`. The next two functions are alike."""
    return today(whole(shape), *others, **options)


def _linspace(
    today: Function, start: Any, stop: Any, num: Any = 50, *others: Any, **options: Any
) -> Any:
    return today(start, stop, whole(num), *others, **options)


def _reshape(today: Function, a: Any, newshape: Any, order: Any = "C") -> Any:
    return today(a, whole(newshape), order)


def _argsort(today: Function, a: Any, *others: Any, **options: Any) -> Any:
    """Put equal entries in the order that NumPy 1 gave them.

    That order matters: it decides which index each word gets when words are sorted by their counts.
    Today NumPy sorts with the processor's vector instructions, which order ties differently. There
    are no such instructions for long doubles, so we sort a copy of that dtype.
    """
    a = _ragged(a)
    if isinstance(a, np.ndarray) and a.dtype.kind in "iuf":
        wide = a.astype(np.longdouble)
        if np.array_equal(wide.astype(a.dtype), a, equal_nan=True):
            result = today(wide, *others, **options)
            return result.astype(a.dtype) if today is np.partition else result
    return today(a, *others, **options)


def _floor(today: Function, *arguments: Any, **options: Any) -> Any:
    """The result was a float even for an integer, so `np.ceil(7) / 2` was 3.5."""
    result = today(*arguments, **options)
    if isinstance(result, (np.ndarray, np.generic)) and result.dtype.kind in "biu":
        return result.astype(np.result_type(result, np.float16))
    return result


def _histogram(
    today: Function,
    a: Any,
    bins: Any = 10,
    range: Any = None,
    normed: Any = None,
    weights: Any = None,
    density: Any = None,
) -> Any:
    """`normed` divided each count by the total area. With unequal bins, `density` differs."""
    counts, edges = today(a, bins, range, density, weights)
    is_normed = normed and density is None
    return counts / (counts * np.diff(edges)).sum() if is_normed else counts, edges


def _histogramdd(today: Function, *arguments: Any, normed: Any = None, **options: Any) -> Any:
    """Here `normed` is just the old name of `density`. If a call gives both, `density` decides."""
    if normed and options.get("density") is None:
        options["density"] = True
    return today(*arguments, **options)


def _loadtxt(today: Function, fname: Any, dtype: Any = float, *others: Any, **options: Any) -> Any:
    """A column of dtype "S10" held `str`. Today it would hold bytes."""
    if isinstance(dtype, str):
        dtype = re.sub(r"\|?S(?=\d|$)|^string$", "U", dtype)
    return today(fname, dtype, *others, **options)


def _unique(today: Function, ar: Any, *others: Any, **options: Any) -> Any:
    """Without an axis, the array was flattened first, so the inverse indices were flat too."""
    ar = _ragged(ar)
    if isinstance(ar, np.ndarray) and len(others) < 4 and options.get("axis") is None:
        ar = np.ravel(ar)
    return today(ar, *others, **options)


def _issubdtype(today: Function, dtype: Any, family: Any) -> bool:
    """As the second argument, `float` or "float32" meant any float, and `int` any signed int."""
    if not isinstance(family, np.dtype) and getattr(family, "__module__", "") != "numpy":
        family = np.dtype(family).type.mro()[1]
    return today(dtype, family)


def _where(today: Function, condition: Any, *choices: Any) -> Any:
    """The dtype of the result followed NumPy 1's rules: see `promoted` in arithmetic.py."""
    return today(condition, *(choices and promoted(*choices)))


def _divide(today: Function, a: Any, b: Any, *others: Any, **options: Any) -> Any:
    """Like `/`, it rounded down between integers."""
    a, b = promoted(_ragged(a), _ragged(b))
    is_floor = are_integers(a, b) and np.dtype(options.get("dtype", int)).kind in "biu"
    return (np.floor_divide if is_floor else today)(a, b, *others, **options)


class _Ufunc:
    """A function such as `np.multiply`, which chooses its dtype as the operator `*` does."""

    def __init__(self, ufunc: np.ufunc) -> None:
        self._ufunc = ufunc

    def __call__(self, a: Any, b: Any, *others: Any, **options: Any) -> Any:
        return self._ufunc(*promoted(a, b), *others, **options)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._ufunc, name)

    def __reduce__(self) -> Any:
        """Pickle this object as NumPy's own function. Loading the pickle computes `[ufunc][0]`."""
        return operator.getitem, ([self._ufunc], 0)


_SERVES: dict[Function, list[str]] = {
    _array: ["array", "asarray", "asanyarray"],
    _stack: ["stack", "hstack", "vstack"],
    _zeros: ["zeros", "ones", "empty"],
    _linspace: ["linspace"],
    _reshape: ["reshape"],
    _argsort: ["argsort", "argpartition", "partition"],
    _floor: ["floor", "ceil", "trunc"],
    _histogram: ["histogram"],
    _histogramdd: ["histogram2d", "histogramdd"],
    _loadtxt: ["loadtxt", "genfromtxt"],
    _unique: ["unique"],
    _issubdtype: ["issubdtype"],
    _where: ["where"],
    _divide: ["divide"],
}
# These need only a conversion of each argument.
_ARGUMENTS: dict[Function, list[str]] = {
    _ragged: ["save", "savez", "savez_compressed"],
    as_bytes: ["frombuffer", "fromstring"],
    comparable: ["isin", "in1d"],
}
FUNCTIONS: dict[str, Any] = {
    # `from numpy import *` must bring the names that NumPy has dropped, too.
    **{name: getattr(np, name) for name in NUMPY_STAR_NAMES},
    **{name: _Ufunc(f) for name, f in vars(np).items() if isinstance(f, np.ufunc) and f.nin == 2},
    **{
        name: taking(convert, getattr(np, name))
        for convert, names in _ARGUMENTS.items()
        for name in names
    },
    **{
        name: update_wrapper(partial(old, getattr(np, name)), getattr(np, name))
        for old, names in _SERVES.items()
        for name in names
    },
}
