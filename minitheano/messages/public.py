"""How the modules that a user imports, such as `minitheano.tensor`, offer their names.

Such a module is a list of imports, and ends with `publish(__name__)`. To make an import lazy, put
it under `if TYPE_CHECKING:`

    if TYPE_CHECKING:
        from minitheano.control.loops.scan import scan

    publish(__name__)

An editor reads that import like any other, but Python skips it. So when a program asks for `scan`,
Python calls the module's `__getattr__`. `publish` supplies that function, which finds the skipped
import in the module's source and carries it out.

Every name from study/ or legacy/, the two optional *wings* of the package, is offered in this way.
That keeps `import minitheano` quick, and lets the module load even if such a folder has been
deleted.
"""

import ast
import inspect
import sys
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from importlib.util import resolve_name
from typing import Any

from minitheano.messages.missing import is_submodule, missing_name

# What a public module imports for its own use, and does not offer.
_TOOLS = {"TYPE_CHECKING", "publish", "publish_package", "is_installed", "lazily"}


def publish(module: str) -> None:
    """Give the module its lazy names, a tidy `dir` and `import *`, and advice on a wrong name."""
    vars(sys.modules[module]).update(
        __getattr__=partial(_look_up, module), __dir__=partial(_public_names, module)
    )


def publish_package(package: str) -> None:
    """Call `publish` for the package, and for each submodule that it has imported."""
    for module in list(sys.modules):
        if f"{module}.".startswith(f"{package}."):
            publish(module)


@cache
def is_installed(part: str) -> bool:
    """Whether this copy of minitheano has the folder or module `part`, such as a wing."""
    return is_submodule("minitheano", part)


def lazily(module: str, name: str) -> Callable[..., Any]:
    """A function that calls the lazy name `module.name`, and does not load it until then."""
    return lambda *arguments: getattr(sys.modules[module], name)(*arguments)


def _look_up(module: str, name: str) -> Any:
    """The value of `module.name`. Python calls this only for a name that is not yet defined."""
    if name == "__all__":  # what `import *` takes. A module may list names to leave out
        left_out = vars(sys.modules[module]).get("_NOT_IN_STAR", "").split()
        return [public for public in _public_names(module) if public not in left_out]
    if name.startswith("__"):  # each import statement asks for `__path__`, so answer at once
        raise AttributeError(name)
    if name not in _imports(module):
        raise missing_name(module, name, _public_names(module))
    source, original = _imports(module)[name]
    if part := _absent_part(source):
        raise ImportError(f"{module}.{name} needs minitheano/{part}/, which this copy lacks.")
    if is_submodule(module, name):
        return import_module(f"{module}.{name}")
    value = vars(sys.modules[module])[name] = getattr(import_module(source), original)
    return value


def _public_names(module: str) -> list[str]:
    """What `dir` lists: the module's values, and its lazy names that can load.

    Python also stores each loaded submodule in its package. Only those that the package imports by
    name are listed, or else `from minitheano.tensor import *` would hide Python's own `type`.
    """
    values = vars(sys.modules[module]).items()
    names = {name for name, v in values if not _is_module_within(module, v)}
    names |= {name for name, (source, _) in _imports(module).items() if not _absent_part(source)}
    return sorted(name for name in names - _TOOLS if not name.startswith("_"))


def _is_module_within(package: str, value: Any) -> bool:
    return inspect.ismodule(value) and value.__name__.startswith(f"{package}.")


def _absent_part(source: str) -> str | None:
    """The folder that holds the module `source`, if that folder has been deleted."""
    package, _, path = source.partition(".")
    part = path.partition(".")[0]
    return part if package == "minitheano" and part and not is_installed(part) else None


@cache
def _imports(module: str) -> dict[str, tuple[str, str]]:
    """Read the module's `from` statements, whether they ran or not.

    `from a.b import c as d` gives the entry {"d": ("a.b", "c")}.
    """
    found = {}
    tree = ast.parse(inspect.getsource(sys.modules[module]))
    for line in ast.walk(tree):
        if isinstance(line, ast.ImportFrom):
            written = "." * line.level + (line.module or "")
            source = resolve_name(written, sys.modules[module].__package__)
            for alias in line.names:
                if alias.name != "*":
                    found[alias.asname or alias.name] = source, alias.name
                elif "__getattr__" in vars(sys.modules[source]):  # it may have lazy names too
                    found |= _imports(source)
    return found
