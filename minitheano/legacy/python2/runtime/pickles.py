"""Read a pickle in a Python 2 program.

Python 2 stored both the program's strings and the contents of arrays as `str`, and while reading we
cannot tell which is which. NumPy needs an array's contents decoded as Latin-1. The program needs
its strings in the form that `strings.py` describes. The two differ only for bytes above 127.

So we decode every string as Latin-1, and mark those that have such bytes by giving them the class
`_Marked`. NumPy turns an array's string into the array, so that string is gone from the result. The
marked strings that are left belong to the program, and `_converted` replaces them.
"""

import codecs
import io
import pickle
import weakref
from typing import Any

from . import is_instance
from .hashing import FrozenSet, Set
from .strings import as_bytes, as_text


class _Marked(str):
    """A string with bytes above 127, decoded as Latin-1."""


# The marked strings that still exist. If there are none, the result needs no search.
_alive: "weakref.WeakValueDictionary[int, _Marked]" = weakref.WeakValueDictionary()


def _decode(data: Any, errors: str = "strict") -> tuple[str, int]:
    text = str(data, "latin1")
    if not text.isascii():
        text = _Marked(text)
        _alive[id(text)] = text
    return text, len(data)


_CODEC = codecs.CodecInfo(codecs.latin_1_encode, _decode, name="python2_str")
codecs.register(lambda name: _CODEC if name == _CODEC.name else None)


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        """A pickle names `set`, and the program needs one that keeps Python 2's order."""
        found = super().find_class(module, name)
        return Set if found is set else FrozenSet if found is frozenset else found


def load(file: Any, **options: Any) -> Any:
    """`pickle.load`, with the result that Python 2 gave.

    A program written for both Pythons may pass the option `encoding`. It does so to get Python 2's
    result, which it gets here in any case.
    """
    loaded = _Unpickler(getattr(file, "buffer", file), encoding=_CODEC.name).load()
    return _converted(loaded, {}) if _alive else loaded


def loads(data: Any, **options: Any) -> Any:
    return load(io.BytesIO(as_bytes(data)))


def _converted(value: Any, seen: dict[int, Any]) -> Any:
    """The value with each marked string replaced. Lists, dicts and objects change in place."""
    if isinstance(value, _Marked):
        return as_text(value.encode("latin1"))
    if type(value) in (tuple, Set, FrozenSet):
        return type(value)(_converted(item, seen) for item in value)
    is_symbolic = is_instance(value, "minitheano", "Variable")
    if isinstance(value, (str, int, float, type)) or is_symbolic or id(value) in seen:
        return value
    seen[id(value)] = value
    if isinstance(value, list):
        value[:] = [_converted(item, seen) for item in value]
    elif isinstance(value, dict):
        items = [(_converted(key, seen), _converted(item, seen)) for key, item in value.items()]
        value.clear()
        for key, item in items:
            value[key] = item
    elif hasattr(value, "__dict__") and not callable(value):
        _converted(vars(value), seen)
    return value
