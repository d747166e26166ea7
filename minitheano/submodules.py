"""Theano's import paths outside `tensor` are one file each, even where Theano has a package.

That leaves the folders to the engine. Such a file makes its submodules with `submodule`.
"""

import sys
from types import ModuleType
from typing import Any

from minitheano.errors import missing_names


def submodule(parent: str, name: str, /, **names: Any) -> Any:
    """A module that holds `names`, and that `import parent.name` finds."""
    module = ModuleType(f"{parent}.{name}", f"Theano's `{name}` module.")
    vars(module).update(names, __getattr__=missing_names(vars(module)))
    vars(sys.modules[parent]).setdefault("__path__", [])  # which makes the parent a package
    sys.modules[module.__name__] = module
    return module


def public_names(module: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in module.items() if not name.startswith("_")}
