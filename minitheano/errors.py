"""The exceptions that Theano programs catch, and the message for a name that we lack."""

import sys
from collections.abc import Callable, Iterable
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
    import difflib  # here, to keep `import minitheano` quick

    elsewhere = _public_homes() if look_around and not _is_submodule(owner, name) else {}
    if name in elsewhere:  # with `name` set, Python adds no guess of its own
        return AttributeError(f"{owner} has no {name!r}. Use {elsewhere[name]}.", name=name)
    public = [candidate for candidate in known if not candidate.startswith("_")]
    spelled = elsewhere | {candidate: candidate for candidate in public}
    nearest = difflib.get_close_matches(name, spelled, n=1, cutoff=0.8)
    nearest = nearest or difflib.get_close_matches(name, public, n=1, cutoff=0.5)
    hint = f" The nearest name is {spelled[nearest[0]]!r}." if nearest else ""
    return AttributeError(
        f"{owner} has no {name!r}. If Theano has it, minitheano does not implement it.{hint}"
    )


def _is_submodule(owner: str, name: str) -> bool:
    """`from package import module` asks for the attribute first. That must load nothing else."""
    from importlib.util import find_spec

    is_package = "__path__" in getattr(sys.modules.get(owner), "__dict__", ())
    return is_package and name.isidentifier() and find_spec(f"{owner}.{name}") is not None


def _public_homes() -> dict[str, str]:
    """Each public name in full, as in "T.nnet.relu"."""
    found: dict[str, str] = {}
    for home in HOMES:
        first, dot, rest = home.partition(".")
        module = import_module(("minitheano.tensor" if first == "T" else "minitheano") + dot + rest)
        for name in public_names(dir(module)):
            found.setdefault(name, f"{home}.{name}")
    return found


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
