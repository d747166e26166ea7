"""Small tools that `vmap` and `checkpoint` share."""

import copy
from collections.abc import Callable
from typing import Any

from ..graph.extents import axes_of
from ..graph.node import Apply
from ..graph.op import Gradients, Layout, Op, Refer
from ..graph.types import Array
from ..graph.variables import Variable


class Marker(Op):
    """An op that gives its first operand unchanged, and passes the gradient back unchanged.

    It marks a place in a graph. Any further operands only say what the mark is about.
    """

    def infer(self, x: Variable, *others: Variable) -> Layout:
        return Layout(x.dtype, axes_of(x))

    def compute(self, x: Array, *others: Array) -> Array:
        return x

    def grad(self, g: Variable, out: Variable, x: Variable, *others: Variable) -> Gradients:
        return [g] + [None] * len(others)

    def code(self, node: Apply, refer: Refer, x: str, *others: str) -> str:
        return x


def for_each(function: Callable[[Any, Any], Any], nest: Any, axes: Any = 0) -> Any:
    """Call `function(item, axis)` on each item of a *nest* of lists, tuples and dicts.

    The results come in a nest of the same form. `axes` is one axis for all the items, or follows
    the nest: for_each(f, (a, [b, c]), (0, 1)) is (f(a, 0), [f(b, 1), f(c, 1)]).
    """
    if axes is None or not isinstance(nest, list | tuple | dict):
        return function(nest, axes)
    if isinstance(axes, dict) and not (isinstance(nest, dict) and axes.keys() == nest.keys()):
        raise ValueError(f"The axes {axes} need a dict with the same keys, but got {nest}.")
    if isinstance(nest, dict):
        changed = copy.copy(nest)
        for key, item in nest.items():
            changed[key] = for_each(function, item, axes[key] if isinstance(axes, dict) else axes)
        return changed
    each = axes if isinstance(axes, list | tuple) else [axes] * len(nest)
    if len(each) != len(nest):
        raise ValueError(f"There are {len(each)} axes, {axes}, for {len(nest)} values, {nest}.")
    results = [for_each(function, item, axis) for item, axis in zip(nest, each, strict=True)]
    return getattr(nest, "_make", type(nest))(results)  # a named tuple is built by its `_make`


def variables_within(nest: Any) -> list[Variable]:
    """The items of `nest` that are variables."""
    items: list[Any] = []
    for_each(lambda item, axis: items.append(item), nest)
    return [item for item in items if isinstance(item, Variable)]
