"""Read a pickle in a Python 2 program.

Python 2 stored text and the contents of arrays in the same way. NumPy needs such a string read as
Latin-1, and the program needs it as `strings.py` keeps bytes. So a codec reads it as Latin-1 and
marks it, and the marked strings that no array has consumed are converted afterwards.
"""

import codecs
import io
import pickle
import weakref
from typing import Any

from .arithmetic import is_symbolic
from .hashing import FrozenSet, Set
from .strings import as_bytes, as_text


class _Marked(str):
    __hash__ = str.__hash__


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
    """`options` come from a branch for Python 3, and ask for what Python 2 gave by itself."""
    loaded = _Unpickler(getattr(file, "buffer", file), encoding=_CODEC.name).load()
    return _converted(loaded, {}) if _alive else loaded


def loads(data: Any, **options: Any) -> Any:
    return load(io.BytesIO(as_bytes(data)))


def _converted(value: Any, seen: dict[int, Any]) -> Any:
    if isinstance(value, _Marked):
        return as_text(value.encode("latin1"))
    if type(value) in (tuple, Set, FrozenSet):
        return type(value)(_converted(item, seen) for item in value)
    if isinstance(value, (str, int, float, type)) or is_symbolic(value) or id(value) in seen:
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
