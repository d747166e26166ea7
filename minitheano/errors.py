"""The exceptions that Theano programs catch, and the message for a name that we lack."""

import sys
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from importlib import import_module
from typing import Any, NoReturn

# The public modules in which to look for a misplaced name, as programs spell them.
HOMES = (
    "T",
    "theano",
    "T.nnet",
    "T.nlinalg",
    "T.slinalg",
    "T.extra_ops",
    "T.signal.pool",
    "T.nnet.bn",
    "T.nnet.abstract_conv",
    "T.shared_randomstreams",
    "theano.gradient",
    "theano.printing",
    "theano.ifelse",
    "theano.scan_module",
    "theano.compile",
    "theano.gof",
    "theano.gof.graph",
    "theano.sandbox.rng_mrg",
)


class MissingInputError(Exception):
    """An output depends on a variable that is not among the function's inputs."""


class UnusedInputError(Exception):
    """No output or update depends on one of the function's inputs."""


class DisconnectedInputError(ValueError):
    """A gradient was asked for a variable that the cost does not depend on."""


class NullTypeGradError(TypeError):
    """A gradient was asked for that passes through an op whose derivative does not exist."""


class NotScalarConstantError(Exception):
    """`get_scalar_constant_value` was given a variable that is not one fixed number."""


class GradientError(Exception):
    """`verify_grad` found a gradient that disagrees with finite differences."""


def missing_name(
    owner: str, name: str, known: Iterable[str], look_around: bool = True
) -> AttributeError:
    """The error for `owner.name`: where that name does live, or else the nearest name."""
    if name.startswith("_"):  # Python or NumPy, asking after a protocol
        return AttributeError(name)
    public = tuple(candidate for candidate in known if not candidate.startswith("_"))
    homes = _homes_for(owner, name) if look_around else ()
    if home := _full_names(homes).get(name):  # with `name` set, Python adds no guess of its own
        return AttributeError(f"{owner} has no {name!r}. Use {home}.", name=name)
    nearest = _nearest(name, public, homes)
    hint = f" The nearest name is {nearest!r}." if nearest else ""
    return AttributeError(
        f"{owner} has no {name!r}. If Theano has it, minitheano does not implement it.{hint}"
    )


def _homes_for(owner: str, name: str) -> tuple[str, ...]:
    """Those of `HOMES` to look in. Only a true mistake in a module's name may load any.

    Programs call `hasattr` on variables, and `from package import module` tries the attribute.
    """
    if owner not in sys.modules:
        return tuple(home for home in HOMES if _module_name(home) in sys.modules)
    import pkgutil  # here, like difflib, to keep `import minitheano` quick

    folders = vars(sys.modules[owner]).get("__path__", [])
    return () if any(module.name == name for module in pkgutil.iter_modules(folders)) else HOMES


def _module_name(home: str) -> str:
    first, dot, rest = home.partition(".")
    return ("minitheano.tensor" if first == "T" else "minitheano") + dot + rest


@cache
def _full_names(homes: tuple[str, ...]) -> dict[str, str]:
    """Each public name in full, as in "T.nnet.relu". The first home that has it counts."""
    return {
        name: f"{home}.{name}"
        for home in reversed(homes)
        for name in public_names(dir(import_module(_module_name(home))))
    }


@lru_cache
def _nearest(name: str, own: tuple[str, ...], homes: tuple[str, ...]) -> str | None:
    import difflib

    spelled = _full_names(homes) | dict(zip(own, own, strict=True))
    found = difflib.get_close_matches(name, spelled, n=1, cutoff=0.8)
    found = found or difflib.get_close_matches(name, own, n=1, cutoff=0.5)
    return spelled[found[0]] if found else None


def missing_names(module: dict[str, Any]) -> Callable[[str], NoReturn]:
    """A `__getattr__` for the module with these globals."""

    def fail(name: str) -> NoReturn:
        raise missing_name(module["__name__"], name, module)

    return fail


_TOOLS = {
    "TYPE_CHECKING",
    "Any",
    "import_module",
    "missing_name",
    "missing_names",
    "public_names",
}


def public_names(names: Iterable[str]) -> list[str]:
    """An `__all__` for a module that re-exports: its names, less those it needs for doing so."""
    return [name for name in names if not name.startswith("_") and name not in _TOOLS]
