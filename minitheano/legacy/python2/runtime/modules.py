"""Imports as Python 2 made them: a package's own modules first, and the old standard library."""

import importlib
import sys
from contextlib import suppress
from functools import cache
from types import ModuleType
from typing import Any

# Each old module, and the modules that hold its names today.
RENAMED = {
    "__builtin__": "builtins",
    "BaseHTTPServer": "http.server",
    "commands": "subprocess",
    "ConfigParser": "configparser",
    "copy_reg": "copyreg",
    "cPickle": "pickle",
    "cStringIO": "io",
    "exceptions": "builtins",
    "HTMLParser": "html.parser",
    "htmlentitydefs": "html.entities",
    "httplib": "http.client",
    "imp": "imp" if sys.version_info < (3, 12) else "importlib",
    "md5": "hashlib",
    "Queue": "queue",
    "scipy": "scipy numpy",
    "sets": "builtins",
    "six.moves.cPickle": "pickle",
    "SocketServer": "socketserver",
    "StringIO": "io",
    "thread": "_thread",
    "Tkinter": "tkinter",
    "urllib": "urllib urllib.request urllib.parse urllib.error",
    "urllib2": "urllib.request urllib.error urllib.parse",
    "urlparse": "urllib.parse",
    "UserDict": "collections",
    "UserList": "collections",
    "xmlrpclib": "xmlrpc.client",
}
# These kept their names. `library.py` has a function for each, with what has changed in it.
CHANGED = [
    "base64", "binascii", "bz2", "collections", "gzip", "hashlib", "io", "itertools", "json",
    "math", "matplotlib.pylab", "numpy", "operator", "pickle", "pylab", "random", "re",
    "scipy.stats", "six.moves", "string", "struct", "subprocess", "sys", "types", "warnings",
    "zlib",
]  # fmt: skip


class OldModule(ModuleType):
    """Today's modules, seen with some names changed. Assignments reach the real one."""

    def __init__(self, modules: list[ModuleType], changes: dict[str, Any]) -> None:
        super().__init__(modules[0].__name__, modules[0].__doc__)
        # Programs look classes up by name, as in `np.__dict__["float32"]`.
        types = {k: v for k, v in vars(modules[0]).items() if isinstance(v, type)}
        vars(self).update(types | changes, _modules=modules)

    def __getattr__(self, name: str) -> Any:
        if (submodule := f"{self.__name__}.{name}") in CHANGED:
            return _old_module(submodule)
        for module in self._modules:
            if hasattr(module, name):
                return getattr(module, name)
        return getattr(self._modules[0], name)

    def __setattr__(self, name: str, value: Any) -> None:
        vars(self).pop(name, None)
        setattr(self._modules[0], name, value)

    def __dir__(self) -> list[str]:
        return [*vars(self), *dir(self._modules[0])]


def module(name: str, package: str | None = None) -> Any:
    """`import name`, in a module of `package` that has a sibling of that name."""
    if package:
        return importlib.import_module(name if name.startswith(".") else f".{name}", package)
    return (
        _old_module(name) if name in RENAMED or name in CHANGED else importlib.import_module(name)
    )


@cache
def _old_module(name: str) -> OldModule:
    from . import library

    modules = [importlib.import_module(new) for new in RENAMED.get(name, name).split()]
    changes = library.CHANGES.get(name) or library.CHANGES.get(modules[0].__name__)
    return OldModule(modules, changes(modules[0]) if changes else {})


def import_from(name: str, listed: str, package: str | None = None) -> Any:
    """`from name import a, b`, where `listed` is "a b". Returns the one value, or all of them."""
    source, values = module(name, package), []
    for item in listed.split():
        if not hasattr(source, item) and hasattr(source, "__path__"):
            with suppress(ModuleNotFoundError):
                values.append(importlib.import_module(f"{source.__name__}.{item}"))
                continue
        if not hasattr(source, item):
            raise ImportError(f"cannot import name {item!r} from {name!r}", name=source.__name__)
        values.append(getattr(source, item))
    return values if len(values) > 1 else values[0]


def import_all(space: dict[str, Any], name: str, package: str | None = None) -> None:
    """`from name import *`."""
    source = module(name, package)
    names = getattr(source, "__all__", None) or [n for n in dir(source) if not n.startswith("_")]
    if isinstance(source, OldModule):
        others = [n for other in source._modules[1:] for n in other.__all__]
        names = [*names, *others, *(n for n in vars(source) if not n.startswith("_"))]
        if hasattr(source, "ndarray"):  # NumPy left the builtins alone
            names = set(names) - {"abs", "bool", "max", "min", "pow", "round", "bytes"}
    for item in names:
        space[item] = import_from(name, item, package)
