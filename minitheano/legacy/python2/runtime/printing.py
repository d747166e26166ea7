"""How Python 2 turned values into text: `print`, `str` and `%`.

A float was shown with 12 digits, so `print 0.1 + 0.2` gave 0.3.
"""

import builtins
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .arithmetic import OPERATIONS, entry
from .strings import as_bytes, as_text, decode, from_bytes


class _Float(float):
    """A float that shows 12 digits, unless a format asks for another precision."""

    def __str__(self) -> str:
        return format(self)

    def __format__(self, spec: str) -> str:
        has_precision = "." in spec or spec[-1:].isalpha() or spec.endswith("%")
        return format(float(self), spec if has_precision else f"{spec}.12")


def printable(value: Any) -> Any:
    """An object that prints in Python 3 the way that `value` printed in Python 2."""
    return _Float(value) if type(value) is float else from_bytes(value)


def to_str(value: Any = "") -> str:
    return as_text(as_bytes(str(printable(value))))


def to_unicode(value: Any = "", encoding: str = "utf-8", errors: str = "strict") -> str:
    if hasattr(value, "__unicode__"):
        return value.__unicode__()
    return decode(value if isinstance(value, str) else to_str(value), encoding, errors)


def interpolate(template: Any, values: Any) -> Any:
    """`template % values`. Between numbers, that is the remainder."""
    if not isinstance(template, str):
        return OPERATIONS["mod"](template, values)
    try:
        return template % _each(printable, template, values)
    except TypeError:  # "%f" accepted an array of one entry
        return template % _each(lambda value: printable(entry(value)), template, values)


def _each(convert: Callable[[Any], Any], template: Any, values: Any) -> Any:
    """Apply `convert` to each value in `template % values`: a tuple, a dict or a lone value."""
    if isinstance(values, tuple):
        return tuple(map(convert, values))
    if isinstance(values, dict) and "%(" in template:
        return {key: convert(value) for key, value in values.items()}
    return convert(values)


def print(*items: Any, file: Any = None, newline: bool = True) -> None:
    """The `print` statement. `newline` is false if the statement ends with a comma.

    After `print x,` the next `print` starts with a space. As in Python 2, the file remembers that
    in its attribute `softspace`.
    """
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
    """If the last `print` ended with a comma, Python 2 ended that line as it exited."""
    if getattr(sys.stdout, "softspace", False):
        with suppress(ValueError, OSError):  # the program has closed stdout
            print()


def print_function(*items: Any, **options: Any) -> None:
    builtins.print(*map(printable, items), **options)
