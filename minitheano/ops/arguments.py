"""Checks and conversions that many functions make on their arguments, before building any node."""

from collections.abc import Collection, Container, Iterable
from itertools import pairwise
from typing import Any

from minitheano.graph.types import Operand
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.leaves.constants import known_axis


def check_choice(argument: str, value: Any, choices: Collection[Any]) -> None:
    """Refuse a value that is not among the choices, as in: order is 'C' or 'F', not 'K'."""
    if value not in choices:
        *others, last = map(repr, choices)
        raise ValueError(f"{argument} is {', '.join(others)} or {last}, not {value!r}.")


def listed(given: Any) -> list[Any]:
    """An argument that may be one item or several, as a list: x gives [x], and (x, y) [x, y]."""
    return list(given) if isinstance(given, list | tuple) else [given]


def with_ndim(x: Operand, ndim: int, requirement: str) -> Variable:
    """`x` as a variable, which must have `ndim` axes. The error starts with `requirement`."""
    x = as_variable(x)
    if x.ndim != ndim:
        raise TypeError(f"{requirement}, but {x} is {x.type}.")
    return x


def on_one_axis(x: Operand, axis: int | None) -> tuple[Variable, int]:
    """The variable and the axis that a function such as `cumsum` works along.

    As in NumPy, `axis=None` means that `x` is first flattened into a vector.
    """
    x = as_variable(x)
    return (x.flatten(), 0) if axis is None else (x, known_axis(axis, x.ndim, x))


def other_axes(x: Variable, axes: Container[int]) -> list[int]:
    """The axes of `x` that are not among `axes`, in order."""
    return [axis for axis in range(x.ndim) if axis not in axes]


def along(x: Variable, axis: int, index: object) -> Variable:
    """Index one axis, and leave the others whole: `along(x, 2, i)` is `x[:, :, i]`."""
    return x[(*[slice(None)] * axis, index)]


def pieces(x: Variable, axis: int, edges: Iterable[Any]) -> list[Variable]:
    """Cut `x` along one axis: `pieces(x, 0, [0, 2, 5])` is `[x[0:2], x[2:5]]`."""
    return [along(x, axis, slice(*ends)) for ends in pairwise(edges)]
