"""The methods and attributes that have gone, or changed, on objects of any type."""

import io
import sys
from collections.abc import Callable, ItemsView, KeysView, ValuesView
from functools import partial
from operator import attrgetter
from typing import Any

from . import strings
from .files import File, Member
from .ordering import sorted
from .printing import printable, set_softspace
from .strings import as_text

# If an object lacks one of these, it is made from what the object has today.
ATTRIBUTES: dict[str, Callable[[Any], Any]] = {
    "iterkeys": lambda x: lambda: iter(x.keys()),
    "itervalues": lambda x: lambda: iter(x.values()),
    "iteritems": lambda x: lambda: iter(x.items()),
    "viewkeys": lambda x: x.keys,
    "viewvalues": lambda x: x.values,
    "viewitems": lambda x: x.items,
    "has_key": lambda x: x.__contains__,
    "next": lambda x: x.__next__,
    "xreadlines": lambda x: x.__iter__,
    "ptp": lambda x: partial(sys.modules["numpy"].ptp, x),
    "message": lambda x: (
        (x.args[0] if len(x.args) == 1 else "") if isinstance(x, BaseException) else x.message
    ),
    "im_func": lambda x: getattr(x, "__func__", x),
    "im_self": lambda x: x.__self__,
    **{
        f"func_{name}": attrgetter(f"__{name}__")
        for name in ("name", "code", "defaults", "globals", "closure", "doc", "dict")
    },
}


def _listed(owner: Any, name: str, /, *arguments: Any, **options: Any) -> Any:
    result = getattr(owner, name)(*arguments, **options)
    return list(result) if isinstance(result, (KeysView, ValuesView, ItemsView)) else result


def _read(owner: Any, name: str, /, *arguments: Any, **options: Any) -> Any:
    return as_text(getattr(owner, name)(*arguments, **options))


def _open(owner: Any, name: str, /, *arguments: Any, **options: Any) -> Any:
    file = getattr(owner, name)(*arguments, **options)
    return Member(file) if type(file).__name__ in ("ZipExtFile", "ExFileObject") else file


def _write(owner: Any, name: str, /, *arguments: Any, **options: Any) -> Any:
    if getattr(owner, "softspace", False) and isinstance(owner, io.IOBase):
        set_softspace(owner, False)
    try:
        return getattr(owner, name)(*arguments, **options)
    except TypeError:  # a binary file or `os.write` refuses text
        return getattr(owner, name)(*map(strings.as_bytes, arguments), **options)


def _sort(owner: Any, name: str, /, *arguments: Any, **options: Any) -> Any:
    if getattr(type(owner), name, None) is not list.sort:
        return getattr(owner, name)(*arguments, **options)
    owner[:] = sorted(owner, *arguments, **options)


def _of_array(owner: Any, name: str, /, *arguments: Any, **options: Any) -> Any:
    if not isinstance(owner, getattr(sys.modules.get("numpy"), "ndarray", ())):
        return getattr(owner, name)(*arguments, **options)
    from . import arrays

    return getattr(arrays, name)(owner, *arguments, **options)


def _of_string(owner: Any, name: str, /, *arguments: Any, **options: Any) -> Any:
    if not isinstance(owner, str):
        return getattr(owner, name)(*arguments, **options)
    if name == "format":
        return owner.format(
            *map(printable, arguments), **{k: printable(v) for k, v in options.items()}
        )
    return getattr(strings, name)(owner, *arguments, **options)


# These are still there, and are called through a function that restores the old result.
METHODS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(["keys", "values", "items"], _listed),
    **dict.fromkeys(
        ["read", "readline", "readlines", "getvalue", "tobytes", "digest", "recv"], _read
    ),
    **dict.fromkeys(["encode", "decode", "translate", "format"], _of_string),
    **dict.fromkeys(["argsort", "argpartition"], _of_array),
    **dict.fromkeys(["open", "extractfile"], _open),
    "write": _write,
    "sort": _sort,
    "tostring": lambda owner, name, *order: as_text(owner.tobytes(*order)),
    "fdopen": lambda owner, name, *arguments: File(*arguments),
}


class old:
    """`old(x).name` is what `x.name` was in Python 2."""

    __slots__ = ("_owner",)

    def __init__(self, owner: Any) -> None:
        self._owner = owner

    def __getattr__(self, name: str) -> Any:
        owner = self._owner
        if name in METHODS:
            return partial(METHODS[name], owner, name)
        is_of_dict = isinstance(owner, dict) and name.startswith(("iter", "view", "has_key"))
        if is_of_dict and not hasattr(type(owner), name):  # a `__getattr__` would seek a key
            return ATTRIBUTES[name](owner)
        try:
            return getattr(owner, name)
        except AttributeError as missing:
            try:
                return ATTRIBUTES[name](owner)
            except AttributeError:
                raise missing from None
