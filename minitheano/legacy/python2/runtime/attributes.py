"""The attributes and methods that are gone or have changed, such as `d.iteritems` and `d.keys`.

The translator cannot know the type of `d` in `d.keys()`. So it writes `_py2.old(d).keys()`, and
`old` looks at the object while the program runs.
"""

import io
import sys
from collections.abc import ItemsView, KeysView, ValuesView
from contextlib import suppress
from functools import partial
from typing import Any

from ..changed import ATTRIBUTES, LISTING, METHODS, READING
from . import Function, giving, is_instance, strings, taking, with_second_try
from .files import File, Member
from .ordering import sorted
from .printing import printable, set_softspace
from .strings import as_bytes, as_text


class old:
    """`old(x).name` is what `x.name` was in Python 2."""

    def __init__(self, owner: Any) -> None:
        self._owner = owner

    def __getattr__(self, name: str) -> Any:
        owner = self._owner
        if name in METHODS:
            return _old_method(owner, name)
        is_of_dict = isinstance(owner, dict) and name.startswith(("iter", "view", "has_key"))
        # Some subclasses of dict take any unknown attribute for a key, so we ask only the class.
        if is_of_dict and not hasattr(type(owner), name):
            return _lost_attribute(owner, name)
        try:
            return getattr(owner, name)
        except AttributeError:
            with suppress(AttributeError):
                return _lost_attribute(owner, name)
            raise


def _lost_attribute(owner: Any, name: str) -> Any:
    """An attribute that Python 3 has dropped, made from what the object has today."""
    if name == "ptp":
        return partial(sys.modules["numpy"].ptp, owner)
    if name == "message" and isinstance(owner, BaseException):
        return owner.args[0] if len(owner.args) == 1 else ""
    if name == "im_func":
        return getattr(owner, "__func__", owner)
    found = getattr(owner, ATTRIBUTES[name])
    return giving(iter, found) if name.startswith("iter") else found


def _old_method(owner: Any, name: str) -> Function:
    """`owner.name` as Python 2 had it. An unrelated method of that name is returned unchanged."""
    if name == "fdopen":
        return File
    if name == "tostring":
        name = "tobytes"
    if isinstance(owner, str) and name in ("encode", "decode", "translate"):
        return partial(getattr(strings, name), owner)
    method = getattr(owner, name)
    if name in LISTING:
        return giving(_listed, method)
    if name in READING:
        return giving(as_text, method)
    if name in ("open", "extractfile"):
        return giving(_with_lines_of_text, method)
    if name == "format" and isinstance(owner, str):
        return taking(printable, method)
    if name == "sort" and getattr(type(owner), name, None) is list.sort:
        return giving(partial(owner.__setitem__, slice(None)), partial(sorted, owner))  # owner[:] =
    if name.startswith("arg") and is_instance(owner, "numpy", "ndarray"):
        from .arrays import FUNCTIONS

        return partial(FUNCTIONS[name], owner)
    if name == "write":
        # After `print x,` a file owes a space, its `softspace`, and a write cancels that space.
        if getattr(owner, "softspace", False) and isinstance(owner, io.IOBase):
            set_softspace(owner, False)
        return partial(with_second_try, as_bytes, method)  # a binary file refuses text
    return method


def _listed(result: Any) -> Any:
    return list(result) if isinstance(result, (KeysView, ValuesView, ItemsView)) else result


def _with_lines_of_text(file: Any) -> Any:
    """A loop over a file in a zip or tar archive gave strings, where today it gives bytes."""
    return Member(file) if type(file).__name__ in ("ZipExtFile", "ExFileObject") else file
