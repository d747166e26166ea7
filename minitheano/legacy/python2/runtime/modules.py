"""Imports as Python 2 made them.

`import cPickle` is translated as `cPickle = _py2.module("cPickle")`. For a module that has been
renamed or has changed, the result is an `OldModule`, which shows today's module with some names
replaced. The real module is not changed, so Python 3 code in the same process is not affected.
"""

import importlib
from contextlib import suppress
from functools import cache
from operator import attrgetter
from types import ModuleType
from typing import Any

from ..changed import CHANGED, RENAMED
from .library import CHANGES

_OLD = {*RENAMED, *CHANGED}


class OldModule(ModuleType):
    """Shows the names of one or more real modules, with `changes` in place of some of them.

    Assigning to an attribute changes the first of the real modules.
    """

    def __init__(self, modules: list[ModuleType], changes: dict[str, Any]) -> None:
        super().__init__(modules[0].__name__, modules[0].__doc__)
        # Programs look classes up by name, as in `np.__dict__["float32"]`.
        types = {k: v for k, v in vars(modules[0]).items() if isinstance(v, type)}
        vars(self).update(types | changes, _modules=modules)

    def __getattr__(self, name: str) -> Any:
        if (submodule := f"{self.__name__}.{name}") in _OLD:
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
    """`import name`. With `package`, import that package's own module of this name."""
    if package:
        return importlib.import_module(name if name.startswith(".") else f".{name}", package)
    return _old_module(name) if name in _OLD else importlib.import_module(name)


@cache
def _old_module(name: str) -> OldModule:
    modules = [importlib.import_module(new) for new in RENAMED.get(name, name).split()]
    changes = CHANGES.get(name) or CHANGES.get(modules[0].__name__, {})
    return OldModule(modules, changes(modules[0]) if callable(changes) else changes)


def import_from(name: str, listed: str, package: str | None = None) -> Any:
    """`from name import a, b`, where `listed` is "a b". Returns the one value, or all of them."""
    source = module(name, package)
    for item in listed.split():
        if not hasattr(source, item):  # it may be a submodule that has not been loaded yet
            with suppress(ModuleNotFoundError):
                importlib.import_module(f"{source.__name__}.{item}")
        if not hasattr(source, item):
            raise ImportError(f"cannot import name {item!r} from {name!r}", name=source.__name__)
    return attrgetter(*listed.split())(source)


def reload(module: Any) -> Any:
    return module if isinstance(module, OldModule) else importlib.reload(module)


def import_all(space: dict[str, Any], name: str, package: str | None = None) -> None:
    """`from name import *`."""
    source = module(name, package)
    names = getattr(source, "__all__", None) or [n for n in dir(source) if not n.startswith("_")]
    if isinstance(source, OldModule):
        others = [n for other in source._modules[1:] for n in other.__all__]
        names = [*names, *others, *(n for n in vars(source) if not n.startswith("_"))]
        if hasattr(source, "ndarray"):  # `from numpy import *` did not hide these builtins
            names = set(names) - {"abs", "bool", "max", "min", "pow", "round", "bytes"}
    for item in names:
        space[item] = import_from(name, item, package)
