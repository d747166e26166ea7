"""What stands between the brackets of `x[...]`. This is bookkeeping, and can be read last.

A subscript mixes fixed parts with variables. The variables must be inputs of the node, so they are
taken out, and leave slots behind. `x[i:, 0, rows]` has the variables i and rows, and the *pattern*
`((SLOT, None, None), 0, SLOT)`, in which a triple is a slice's start, stop and step.
"""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np

from .extents import Extent
from .types import Array
from .variables import Variable, as_variable

SLOT = "?"
Pattern: TypeAlias = tuple[Any, ...]


def split_subscript(subscript: Any) -> tuple[Pattern, list[Variable]]:
    """The pattern of a subscript, and the variables for its slots."""
    variables: list[Variable] = []

    def entry_for(item: Any, is_bound: bool = False) -> Any:
        if item is None or item is Ellipsis:
            return item
        if isinstance(item, slice):
            return tuple(entry_for(bound, True) for bound in (item.start, item.stop, item.step))
        if isinstance(item, int | np.integer) and not isinstance(item, bool):
            return int(item)
        is_empty = isinstance(item, list | tuple) and not item  # NumPy would take it for floats
        index = as_variable(np.zeros(0, "int64") if is_empty else item)
        if is_bound and index.ndim > 0:
            raise TypeError(f"A slice's bounds must be scalars, but {index} is {index.type}.")
        if not index.type.is_integer and not is_mask(index):
            raise TypeError(
                f"An index must be integers or a boolean mask, but {index} is {index.type}. Declare"
                " labels with T.ivector, divide with //, or convert with T.cast(index, 'int32')."
            )
        variables.append(index)
        return SLOT

    items = subscript if isinstance(subscript, tuple) else (subscript,)
    return tuple(entry_for(item) for item in items), variables


def fill_slots(pattern: Pattern, fillers: Iterable[Any]) -> tuple[Any, ...]:
    """The subscript itself, with `fillers` (variables, arrays or text) in the slots."""
    remaining, subscript = iter(fillers), []
    for entry in pattern:
        if isinstance(entry, tuple):  # a slice, whose bounds may be slots too
            subscript.append(slice(*fill_slots(entry, remaining)))
        else:
            subscript.append(next(remaining) if entry == SLOT else entry)
    return tuple(subscript)


def subscript_text(pattern: Pattern, fillers: Sequence[str]) -> str:
    """The subscript as Python writes it, such as "i:, 0, rows"."""

    def text(item: Any) -> str:
        if isinstance(item, slice):
            bounds = ["" if part is None else str(part) for part in (item.start, item.stop)]
            return ":".join(bounds if item.step is None else [*bounds, str(item.step)])
        return "..." if item is Ellipsis else str(item)

    return ", ".join(map(text, fill_slots(pattern, fillers))) or "()"


def selected_shape(x: Variable, items: Sequence[Any]) -> tuple[Extent, ...]:
    """The shape of `x[items]`. NumPy's rules for that are intricate, so we let NumPy apply them.

    We index a small array of zeros with *stand-ins* for the items. They are chosen so that an axis
    comes out with length 1 only if it is sure to have that length, like the new one of x[:, None].
    """

    def zeros_for(variable: Variable, other_length: int) -> Array:
        shape = [1 if is_one else other_length for is_one in variable.broadcastable]
        return np.zeros(shape, variable.dtype)

    def stand_in(item: Any) -> Any:
        if isinstance(item, slice):
            return item if item == slice(None) else slice(0, 0)
        if isinstance(item, Variable):  # a mask must have the lengths of x, and selects nothing
            return zeros_for(item, 2 if is_mask(item) else 0)
        return 0 if isinstance(item, int) else item

    selected = zeros_for(x, 2)[tuple(map(stand_in, items))]
    return tuple(1 if length == 1 else None for length in selected.shape)


def is_mask(item: Any) -> bool:
    """Whether an item of a subscript is an array of booleans, as in `x[x > 0]`."""
    return isinstance(item, Variable) and item.dtype == "bool" and item.ndim > 0
