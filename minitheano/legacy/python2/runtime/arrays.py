"""NumPy's functions as a Python 2 program knew them. Other code keeps today's."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

from .arithmetic import are_integers, whole
from .strings import as_bytes

__all__ = [
    "array", "asarray", "asanyarray", "divide", "frombuffer", "fromstring", "hstack", "save",
    "savez", "savez_compressed", "stack", "vstack", "zeros", "ones", "empty",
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


def divide(a: Any, b: Any, *others: Any, **options: Any) -> Any:
    a, b = (np.asarray(x) if isinstance(x, (list, tuple)) else x for x in (a, b))
    is_floor = are_integers(a, b) and np.dtype(options.get("dtype", int)).kind in "biu"
    return (np.floor_divide if is_floor else np.divide)(a, b, *others, **options)


def frombuffer(buffer: Any, *others: Any, **options: Any) -> Any:
    return np.frombuffer(as_bytes(buffer), *others, **options)


def fromstring(string: Any, *others: Any, **options: Any) -> Any:
    return np.fromstring(as_bytes(string), *others, **options)
