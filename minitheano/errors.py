"""The exceptions that Theano programs catch, and the message for a name that we lack."""

from collections.abc import Callable, Iterable
from typing import Any, NoReturn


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


def missing_name(owner: str, name: str, known: Iterable[str]) -> AttributeError:
    """The error for `owner.name`, with the nearest of the names that do exist."""
    if name.startswith("_"):  # Python or NumPy, asking after a protocol
        return AttributeError(name)
    import difflib  # here, to keep `import minitheano` quick

    public = [candidate for candidate in known if not candidate.startswith("_")]
    nearest = difflib.get_close_matches(name, public, n=1, cutoff=0.5)
    hint = f" The nearest name is {nearest[0]!r}." if nearest else ""
    return AttributeError(
        f"{owner} has no {name!r}. If Theano has it, minitheano does not implement it.{hint}"
    )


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
