"""How a Python 2 string is held in a Python 3 `str`.

Python 2 had `str`, which held bytes, and `unicode`, which held text, and programs mixed the two
freely. So here both are a `str`. A byte below 128 is the ASCII character. A larger byte is the
character U+DC00 + byte, which is how Python 3 itself keeps odd bytes in file names (the error
handler "surrogateescape"). Such a character is neither a letter nor a space, so `len`, `split` and
`lower` give what they gave on bytes.
"""

import codecs
import re
import sys
from typing import Any

from . import Function, giving, is_instance, taking

BYTE_CODECS = ("hex", "base64", "zlib", "bz2")


def from_bytes(value: Any) -> Any:
    """Bytes as a string of the kind described above. Anything else is returned as it is."""
    return value.decode("ascii", "surrogateescape") if isinstance(value, bytes) else value


def as_text(value: Any) -> Any:
    """Like `from_bytes`, but it also converts the items of a list or a tuple."""
    return type(value)(map(as_text, value)) if type(value) in (list, tuple) else from_bytes(value)


def comparable(value: Any) -> Any:
    """An operand of `==` or `in`, as text if a library gave bytes or an array of dtype "S"."""
    if is_instance(value, "numpy", "ndarray") and value.dtype.kind == "S":
        return sys.modules["numpy"].char.decode(value, "ascii", "surrogateescape")
    return from_bytes(value)


def as_bytes(value: Any) -> Any:
    """The bytes that a string stands for. Anything else is returned as it is."""
    return value.encode("utf-8", "surrogateescape") if isinstance(value, str) else value


def bytewise(function: Function) -> Function:
    """A function on bytes, made to take and return strings."""
    return giving(as_text, taking(as_bytes, function))


def old_ord(character: str) -> int:
    """`ord`, which gives 0 to 255 for a character that stands for a byte."""
    code = ord(character)
    return code & 255 if 0xDC80 <= code <= 0xDCFF else code


def encode(text: str, encoding: str = "utf-8", errors: str = "strict") -> str:
    if encoding.replace("-", "_") == "string_escape":
        return as_text(codecs.escape_encode(as_bytes(text))[0])
    if encoding in BYTE_CODECS:
        return as_text(codecs.encode(as_bytes(text), encoding))
    return as_text(text.encode(encoding, "surrogateescape" if errors == "strict" else errors))


def decode(text: str, encoding: str = "utf-8", errors: str = "strict") -> str:
    if encoding.replace("-", "_") == "string_escape":
        return as_text(codecs.escape_decode(as_bytes(text))[0])
    if re.search("[^\0-\x7f\udc80-\udcff]", text):  # it holds text, and no bytes
        return text
    return as_text(codecs.decode(as_bytes(text), encoding, errors))


def translate(text: str, table: Any, deletions: str = "") -> str:
    """`str.translate`, whose table was None or a string of 256 characters."""
    if table is not None and not isinstance(table, str):
        return text.translate(table)
    return as_text(as_bytes(text).translate(as_bytes(table), as_bytes(deletions)))
