"""The error for a name that does not exist. It says where the name lives, or how to spell it.

T.relu      minitheano.tensor has no 'relu'. Use T.nnet.relu.
T.sofmax    minitheano.tensor has no 'sofmax'. ... The nearest name is 'T.nnet.softmax'.
"""

import sys
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib import import_module
from importlib.machinery import PathFinder

import numpy as np

# The modules to search, as programs spell them ("T.nnet"). `minitheano/__init__.py` lists them.
searched: list[str] = []


def missing_name(
    owner: str, name: str, known: Iterable[str], look_around: bool = True
) -> AttributeError:
    """The error to raise for `owner.name`, where `known` are the names that `owner` does have.

    With `look_around`, the suggestion may be a name of another module.
    """
    if name.startswith("_"):  # Python and NumPy probe for such names often, and need no advice
        return AttributeError(name)
    public = tuple(candidate for candidate in known if not candidate.startswith("_"))
    homes = _homes_for(owner, name) if look_around else ()
    # With `name` set on the error, Python adds no guess of its own.
    if home := _full_names(homes).get(name):
        return AttributeError(f"{owner} has no {name!r}. Use {home}.", name=name)
    nearest = _nearest(name, public, homes)
    hint = f" The nearest name is {nearest!r}." if nearest else ""
    return AttributeError(
        f"{owner} has no {name!r}. If Theano has it, minitheano does not implement it.{hint}",
        name=name,
    )


def _homes_for(owner: str, name: str) -> tuple[str, ...]:
    """The modules in which to look for `name`.

    Searching a module means importing it, which is too slow in two common cases. Programs call
    `hasattr` on variables, so for a variable only the modules that are already loaded are searched.
    And `from package import module` asks for `package.module` before it loads that file, and then
    nothing is searched.
    """
    if owner not in sys.modules:
        return tuple(home for home in searched if _module_name(home) in sys.modules)
    return () if is_submodule(owner, name) else tuple(searched)


def is_submodule(package: str, name: str) -> bool:
    """Whether `import package.name` would find a file. It does not import that file."""
    folders = vars(sys.modules[package]).get("__path__", [])
    spec = PathFinder.find_spec(f"{package}.{name}", folders)
    return bool(spec and spec.origin)  # a folder that holds only `__pycache__` has no origin


def _module_name(home: str) -> str:
    """The name to import: "T.nnet" gives "minitheano.tensor.nnet"."""
    first, dot, rest = home.partition(".")
    return ("minitheano.tensor" if first == "T" else "minitheano") + dot + rest


@cache
def _full_names(homes: tuple[str, ...]) -> dict[str, str]:
    """Maps "relu" to "T.nnet.relu", and so on. If several modules have a name, the first wins."""
    return {
        name: f"{home}.{name}"
        for home in reversed(homes)
        for name in dir(import_module(_module_name(home)))
    }


@lru_cache
def _nearest(name: str, own: tuple[str, ...], homes: tuple[str, ...]) -> str | None:
    """The name, in `own` or in any of the modules, of which `name` is a likely misspelling.

    One letter more or less often makes another function, as with "celu" and "elu". So a short name
    must have the very same letters, as "tanhh" and "dto" do. A name that NumPy has is not taken for
    a misspelling.
    """
    import difflib  # here, to keep `import minitheano` quick

    if name in vars(np):
        return None
    spelled = _full_names(homes) | dict(zip(own, own, strict=True))
    alike = [other for other in spelled if set(other.lower()) == set(name.lower())]
    long = [other for other in spelled if min(len(name), len(other)) >= 5]
    found = difflib.get_close_matches(name, alike, n=1, cutoff=0.6)
    found = found or difflib.get_close_matches(name, long, n=1, cutoff=0.85)
    return spelled[found[0]] if found else None
