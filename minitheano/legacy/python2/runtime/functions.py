"""Python 2's builtins that have no file of their own here, such as the `range` that was a list."""

import builtins
import itertools
import sys
import warnings
from collections.abc import Callable, Iterable
from typing import Any

from . import is_instance
from .hashing import PLAIN
from .printing import print, set_softspace
from .strings import as_bytes, as_text


def range(*bounds: int) -> list[int]:
    return list(builtins.range(*bounds))


def zip(*iterables: Iterable[Any]) -> list[tuple[Any, ...]]:
    return list(builtins.zip(*iterables, strict=False))


def map(function: Callable[..., Any] | None, *iterables: Iterable[Any]) -> list[Any]:
    """Shorter arguments are padded with None. A `function` of None is the identity."""
    rows = itertools.zip_longest(*iterables)
    if function is None:
        return list(rows if len(iterables) > 1 else iterables[0])
    return [function(*row) for row in rows]


def filter(function: Callable[[Any], Any] | None, items: Iterable[Any]) -> Any:
    """A string gives a string, a tuple gives a tuple, and anything else gives a list."""
    kept = builtins.filter(function, items)
    if isinstance(items, str):
        return "".join(kept)
    return tuple(kept) if isinstance(items, tuple) else list(kept)


def apply(function: Callable[..., Any], arguments: Any = (), options: Any = None) -> Any:
    return function(*arguments, **(options or {}))


def chr(code: int) -> str:
    return as_text(bytes([code]))


def bytearray(source: Any = b"", *encoding: str) -> builtins.bytearray:
    return (
        builtins.bytearray(source, *encoding) if encoding else builtins.bytearray(as_bytes(source))
    )


def buffer(source: Any, offset: int = 0, size: int | None = None) -> memoryview:
    return memoryview(as_bytes(source)).cast("B")[offset:][:size]


def type(*arguments: Any) -> Any:
    """`type({}) == dict` must hold, although translated code makes the `Dict` of `hashing.py`."""
    found: Any = builtins.type(*arguments)
    return PLAIN.get(found, found)


def isinstance(value: Any, classes: Any) -> bool:
    """An `np.int64` counted as an `int`, and bytes counted as a `str`."""
    if builtins.isinstance(value, classes):
        return True
    if builtins.isinstance(value, bytes):
        return issubclass(str, classes)
    return is_instance(value, "numpy", "int64") and issubclass(int, classes)


def hasattr(value: Any, name: str) -> bool:
    """A string had no `__iter__`, which is how programs told it from a list."""
    return builtins.hasattr(value, name) and not (name == "__iter__" and isinstance(value, str))


def raw_input(prompt: Any = "") -> str:
    print("", newline=False)  # writes the space that is due after `print x,`
    set_softspace(sys.stdout, False)
    return as_text(as_bytes(input(prompt)))


def raise_on_silent_changes() -> None:
    """Turn two warnings into errors, because each means that the result is not Python 2's."""
    warnings.simplefilter("error", BytesWarning)
    warnings.filterwarnings("error", "overflow encountered in scalar (add|subtract|multiply)")
