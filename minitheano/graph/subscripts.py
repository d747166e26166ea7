"""What stands between the brackets of `x[...]`. This is bookkeeping, and can be read last.

A subscript mixes fixed parts with variables. The variables must be inputs of the node, so they are
taken out, and leave slots behind. `x[i:, 0, rows]` has the variables i and rows, and the *pattern*
`((SLOT, None, None), 0, SLOT)`, in which a triple is a slice's start, stop and step.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from .extents import Axis, Extent, axes_of, rigid_axes, static_length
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
        if not index.type.is_integer and not _is_mask(index):
            raise TypeError(
                f"An index must be integers or a boolean mask, but {index} is {index.type}. Declare"
                " labels with T.ivector, divide with //, or convert with T.cast(index, 'int32')."
            )
        variables.append(index)
        return SLOT

    items = subscript if isinstance(subscript, tuple) else (subscript,)
    return tuple(entry_for(item) for item in items), variables


def fill_slots(pattern: Pattern, fillers: Sequence[Any]) -> tuple[Any, ...]:
    """The subscript itself, with `fillers` (variables, arrays or text) in the slots."""
    remaining = iter(fillers)

    def filled(entry: Any) -> Any:
        if isinstance(entry, tuple):
            return slice(*map(filled, entry))
        return next(remaining) if entry == SLOT else entry

    return tuple(map(filled, pattern))


def subscript_text(pattern: Pattern, fillers: Sequence[str]) -> str:
    """The subscript as Python writes it, such as "i:, 0, rows"."""

    def text(item: Any) -> str:
        if isinstance(item, slice):
            bounds = ["" if part is None else str(part) for part in (item.start, item.stop)]
            return ":".join(bounds if item.step is None else [*bounds, str(item.step)])
        return "..." if item is Ellipsis else str(item)

    return ", ".join(map(text, fill_slots(pattern, fillers))) or "()"


def selected_shape(x: Variable, items: Sequence[Any]) -> tuple[Extent, ...]:
    """The shape of `x[items]`, by NumPy's rules.

    A slice keeps its axis, and None adds one. The *pickers*, which are the integers and the index
    arrays, broadcast together into one block of axes. That block takes their place if they stand
    side by side, and otherwise goes first.
    """
    unindexed = x.ndim - sum(map(axes_consumed, items))
    if unindexed < 0 or sum(item is Ellipsis for item in items) > 1:
        raise IndexError(f"Too many indices for {x}, which is {x.ndim}-d.")
    axes = list(axes_of(x))  # those that no item has reached yet
    kept: list[Extent] = []
    pickers, block_start = {}, 0
    for position, item in enumerate(items):
        count = unindexed if item is Ellipsis else axes_consumed(item)
        reached, axes = axes[:count], axes[count:]
        if item is None or item is Ellipsis:
            kept += [1] if item is None else reached
        elif isinstance(item, slice):
            kept.append(_sliced_length(reached[0], item))
        else:
            pickers[position], block_start = item, len(kept)
    if pickers and max(pickers) - min(pickers) >= len(pickers):
        block_start = 0

    arrays = [item for item in pickers.values() if isinstance(item, Variable)]
    block: list[Extent] = []
    for rigid in rigid_axes([[None] if _is_mask(index) else axes_of(index) for index in arrays]):
        block.append(1 if not rigid else rigid[0] if len(rigid) == 1 else None)
    return (*kept[:block_start], *block, *kept[block_start:], *axes)


def axes_consumed(item: Any) -> int:
    """How many axes of x an item of the subscript stands for."""
    if item is None or item is Ellipsis:
        return 0
    return int(item.ndim) if _is_mask(item) else 1


def _is_mask(item: Any) -> bool:
    return isinstance(item, Variable) and item.dtype == "bool" and item.ndim > 0


def _sliced_length(axis: Axis, part: slice) -> Extent:
    if part == slice(None):
        return axis
    length, x = static_length(axis), axis.variable
    if length is None or any(isinstance(b, Variable) for b in (part.start, part.stop, part.step)):
        return None
    remaining = len(range(length)[part])
    # A static length of 1 would let the axis broadcast, which nobody has asked for. But a part of
    # a shape, such as x.shape[:1], must still tell how many entries it has.
    may_be_a_shape = x.owner is not None and (x.dtype, x.ndim) == ("int64", 1)
    return None if remaining == 1 and length != 1 and not may_be_a_shape else remaining
