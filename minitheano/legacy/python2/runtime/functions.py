"""The other builtins that have changed."""

import builtins
import importlib
import itertools
import sys
import warnings
from collections.abc import Callable, Iterable
from typing import Any

from .hashing import Dict, FrozenSet, Set
from .modules import OldModule
from .printing import print, set_softspace
from .strings import as_bytes, as_text

_PLAIN: dict[Any, Any] = {Dict: dict, Set: set, FrozenSet: frozenset}


def range(*bounds: int) -> list[int]:
    return list(builtins.range(*bounds))


def zip(*iterables: Iterable[Any]) -> list[tuple[Any, ...]]:
    return list(builtins.zip(*iterables, strict=False))


def map(function: Callable[..., Any] | None, *iterables: Iterable[Any]) -> list[Any]:
    """Shorter arguments are padded with None, and no function means the identity."""
    rows = itertools.zip_longest(*iterables)
    if function is None:
        return list(rows if len(iterables) > 1 else iterables[0])
    return [function(*row) for row in rows]


def filter(function: Callable[[Any], Any] | None, items: Iterable[Any]) -> Any:
    kept = list(builtins.filter(function, items))
    return (
        "".join(kept)
        if isinstance(items, str)
        else tuple(kept)
        if isinstance(items, tuple)
        else kept
    )


def apply(function: Callable[..., Any], arguments: Any = (), options: Any = None) -> Any:
    return function(*arguments, **(options or {}))


def chr(code: int) -> str:
    return as_text(bytes([code]))


def ord(character: str) -> int:
    code = builtins.ord(character)
    return code & 255 if 0xDC80 <= code <= 0xDCFF else code


def bytearray(source: Any = b"", *encoding: str) -> builtins.bytearray:
    return (
        builtins.bytearray(source, *encoding) if encoding else builtins.bytearray(as_bytes(source))
    )


def buffer(source: Any, offset: int = 0, size: int | None = None) -> memoryview:
    return memoryview(as_bytes(source)).cast("B")[offset:][:size]


def type(*arguments: Any) -> Any:
    found: Any = builtins.type(*arguments)
    return _PLAIN.get(found, found)


def isinstance(value: Any, classes: Any) -> bool:
    """NumPy's int64 was an int, and bytes were a str."""
    if builtins.type(value) is getattr(sys.modules.get("numpy"), "int64", None):
        return builtins.isinstance(value, classes) or issubclass(int, classes)
    is_bytes = builtins.isinstance(value, bytes)
    return builtins.isinstance(value, classes) or (is_bytes and issubclass(str, classes))


def hasattr(value: Any, name: str) -> bool:
    """A string had no `__iter__`, which is how programs told it from a list."""
    return builtins.hasattr(value, name) and not (name == "__iter__" and isinstance(value, str))


def raw_input(prompt: Any = "") -> str:
    print("", newline=False)  # the space that a `print x,` owes
    set_softspace(sys.stdout, False)
    return as_text(as_bytes(input(prompt)))


def raise_on_silent_changes() -> None:
    """Make errors of two warnings that mean a result other than Python 2's."""
    warnings.simplefilter("error", BytesWarning)
    warnings.filterwarnings("error", "overflow encountered in scalar (add|subtract|multiply)")


def reload(module: Any) -> Any:
    return module if isinstance(module, OldModule) else importlib.reload(module)
