"""Python 2's `str` and `unicode` are both `str` here.

A byte above 127 is kept as the character U+DC00 + byte, as Python 3 does in file names. Such a
character is no letter and no space, so `len`, `split` and `lower` give what they gave on bytes.
"""

import codecs
import re
import sys
from collections.abc import Callable
from typing import Any

BYTE_CODECS = ("hex", "base64", "zlib", "bz2")


def as_text(value: Any) -> Any:
    """Bytes become text, in lists and tuples too. Anything else is returned as it is."""
    if type(value) in (list, tuple):
        return type(value)(map(as_text, value))
    return value.decode("ascii", "surrogateescape") if isinstance(value, bytes) else value


def comparable(value: Any) -> Any:
    """An operand of `==`. Other code may have made it bytes, or an array of dtype "S"."""
    np: Any = sys.modules.get("numpy")
    if hasattr(np, "ndarray") and isinstance(value, np.ndarray) and value.dtype.kind == "S":
        return np.char.decode(value, "ascii", "surrogateescape")
    return as_text(value) if isinstance(value, bytes) else value


def as_bytes(value: Any) -> Any:
    return value.encode("utf-8", "surrogateescape") if isinstance(value, str) else value


def bytewise(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function on bytes, made to take and return text."""
    return lambda *args, **options: as_text(function(*map(as_bytes, args), **options))


def encode(text: str, encoding: str = "utf-8", errors: str = "strict") -> str:
    if encoding.replace("-", "_") == "string_escape":
        return as_text(codecs.escape_encode(as_bytes(text))[0])
    if encoding in BYTE_CODECS:
        return as_text(codecs.encode(as_bytes(text), encoding))
    return as_text(text.encode(encoding, "surrogateescape" if errors == "strict" else errors))


def decode(text: str, encoding: str = "utf-8", errors: str = "strict") -> str:
    if encoding.replace("-", "_") == "string_escape":
        return as_text(codecs.escape_decode(as_bytes(text))[0])
    if re.search("[^\0-\x7f\udc80-\udcff]", text):  # it has been decoded already
        return text
    return as_text(codecs.decode(as_bytes(text), encoding, errors))


def to_unicode(value: Any = "", encoding: str = "utf-8", errors: str = "strict") -> str:
    from .printing import to_str

    if hasattr(value, "__unicode__"):
        return value.__unicode__()
    return decode(value if isinstance(value, str) else to_str(value), encoding, errors)


def translate(text: str, table: Any, deletions: str = "") -> str:
    """The table may be None or 256 characters, and the characters to delete may follow it."""
    if table is not None and not isinstance(table, str):
        return text.translate(table)
    return as_text(as_bytes(text).translate(as_bytes(table), as_bytes(deletions)))
