"""The `print` statement, and `str` of a float, which had 12 digits."""

import builtins
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .arithmetic import OPERATIONS, entry
from .strings import as_bytes, as_text


def to_str(value: Any = "") -> str:
    if type(value) is not float:
        return as_text(value if isinstance(value, bytes) else as_bytes(str(value)))
    return format(value, ".12")


class _Float(float):
    def __str__(self) -> str:
        return to_str(float(self))

    def __format__(self, spec: str) -> str:
        has_precision = "." in spec or spec[-1:].isalpha() or spec.endswith("%")
        return format(float(self), spec if has_precision else f"{spec}.12")


def printable(value: Any) -> Any:
    return (
        _Float(value)
        if type(value) is float
        else as_text(value)
        if isinstance(value, bytes)
        else value
    )


def interpolate(template: Any, values: Any) -> Any:
    """`template % values`. Between numbers, that is the remainder."""
    if not isinstance(template, str):
        return OPERATIONS["mod"](template, values)
    try:
        return template % _each(printable, template, values)
    except TypeError:
        return template % _each(lambda value: printable(entry(value)), template, values)


def _each(convert: Callable[[Any], Any], template: Any, values: Any) -> Any:
    if isinstance(values, tuple):
        return tuple(map(convert, values))
    if isinstance(values, dict) and "%(" in template:
        return {key: convert(value) for key, value in values.items()}
    return convert(values)


def print(*items: Any, file: Any = None, newline: bool = True) -> None:
    """After `print x,` a space is owed, which the file remembers as its `softspace`."""
    file = sys.stdout if file is None else file
    for item in items:
        text = str(printable(item))
        file.write(" " + text if getattr(file, "softspace", False) else text)
        set_softspace(file, not (isinstance(item, str) and text.endswith(tuple("\t\n\v\f\r"))))
    if newline:
        file.write("\n")
        set_softspace(file, False)


def set_softspace(file: Any, is_owed: bool) -> None:
    with suppress(AttributeError):
        file.softspace = is_owed


def end_line() -> None:
    """Python 2 finished an open line as it exited."""
    if getattr(sys.stdout, "softspace", False):
        with suppress(ValueError, OSError):  # it has been closed
            print()


def print_function(*items: Any, **options: Any) -> None:
    builtins.print(*map(printable, items), **options)
