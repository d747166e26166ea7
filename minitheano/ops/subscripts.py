"""What stands between the brackets of `x[...]`, split into a fixed pattern and its variables.

`x[i:, 0, None, rows]` has the pattern `((SLOT, None, None), 0, None, SLOT)`, in which a triple is
a slice, and the variables `i` and `rows`, which fill the slots in order. The meaning is NumPy's.
"""

import operator
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from minitheano.graph.extents import Axis, Extent, axes_of, static_length
from minitheano.graph.variables import Variable
from minitheano.ops.leaves import as_variable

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
            return operator.index(item)
        is_empty_list = isinstance(item, list | tuple) and not item
        index = as_variable(np.zeros(0, "int64") if is_empty_list else item)
        _check_index(index, is_bound)
        variables.append(index)
        return SLOT

    items = subscript if isinstance(subscript, tuple) else (subscript,)
    return tuple(entry_for(item) for item in items), variables


def _check_index(index: Variable, is_bound: bool) -> None:
    if is_bound and index.ndim > 0:
        raise TypeError(f"A slice's bounds must be scalars, but {index} is {index.type}.")
    if not index.type.is_integer and not (_is_mask(index) and index.ndim > 0):
        raise TypeError(
            f"An index must be integers or a boolean mask, but {index} is {index.type}. Declare "
            "labels with T.ivector, divide with //, or convert with T.cast(index, 'int32')."
        )


def fill_slots(pattern: Pattern, fillers: Sequence[Any]) -> tuple[Any, ...]:
    """The subscript itself, with `fillers` (variables, arrays or text) in the slots."""
    if pattern.count(SLOT) == len(pattern):
        return tuple(fillers)
    remaining = iter(fillers)

    def filled(entry: Any) -> Any:
        return next(remaining) if entry == SLOT else entry

    return tuple(slice(*map(filled, e)) if isinstance(e, tuple) else filled(e) for e in pattern)


def subscript_text(pattern: Pattern, fillers: Sequence[str]) -> str:
    """The subscript as Python writes it."""

    def text(item: Any) -> str:
        if isinstance(item, slice):
            bounds = ["" if part is None else str(part) for part in (item.start, item.stop)]
            return ":".join(bounds if item.step is None else [*bounds, str(item.step)])
        return "..." if item is Ellipsis else str(item)

    return ", ".join(map(text, fill_slots(pattern, fillers))) or "()"


def subscript_code(pattern: Pattern, fillers: Sequence[str]) -> str:
    """An expression for the subscript, which is valid outside brackets too."""
    text = subscript_text(pattern, fillers)
    return f"np.s_[{text}]" if any(isinstance(entry, tuple) for entry in pattern) else f"({text})"


def selected_shape(x: Variable, items: Sequence[Any]) -> tuple[Extent, ...]:
    """The shape of `x[items]`.

    Each slice keeps an axis, and None adds one. The integers and index arrays broadcast
    together into one block of axes: in their place if they are adjacent, and otherwise first.
    """
    unindexed = x.ndim - sum(map(_axes_consumed, items))
    ellipses = sum(item is Ellipsis for item in items)
    if unindexed < 0 or ellipses > 1:
        raise IndexError(f"Too many indices for {x}, which is {x.ndim}-d.")

    axes = iter(axes_of(x))
    kept: list[Extent] = []
    pickers: dict[int, Any] = {}  # the integers and index arrays, by position
    block_start = 0
    for position, item in enumerate(items):
        if item is None:
            kept.append(1)
        elif item is Ellipsis:
            kept += [next(axes) for _ in range(unindexed)]
        elif isinstance(item, slice):
            kept.append(_sliced_length(next(axes), item))
        else:
            pickers[position] = item
            block_start = len(kept)
            for _ in range(_axes_consumed(item)):
                _check_bounds(next(axes), item)
    kept += axes

    if pickers and max(pickers) - min(pickers) >= len(pickers):
        block_start = 0
    block = _block_shape([item for item in pickers.values() if isinstance(item, Variable)])
    return (*kept[:block_start], *block, *kept[block_start:])


def _is_mask(item: Any) -> bool:
    return isinstance(item, Variable) and item.dtype == "bool"


def _axes_consumed(item: Any) -> int:
    if item is None or item is Ellipsis:
        return 0
    return int(item.ndim) if _is_mask(item) else 1


def _check_bounds(axis: Axis, item: Any) -> None:
    length = static_length(axis)
    if isinstance(item, int) and length is not None and not -length <= item < length:
        raise IndexError(
            f"Index {item} is out of bounds: axis {axis.number} of {axis.variable} "
            f"has length {length}."
        )


def _sliced_length(axis: Axis, part: slice) -> Extent:
    if part == slice(None):
        return axis
    length = static_length(axis)
    if length is None or any(isinstance(b, Variable) for b in (part.start, part.stop, part.step)):
        return None
    remaining = len(range(length)[part])
    # Slicing declares no broadcast. But part of a shape must still tell how many entries it has.
    may_be_a_shape = (
        axis.variable.ndim == 1 and axis.variable.owner and axis.variable.dtype == "int64"
    )
    return None if remaining == 1 and length != 1 and not may_be_a_shape else remaining


def _block_shape(indices: Sequence[Variable]) -> Iterator[Extent]:
    """Index arrays broadcast as in NumPy, by their actual lengths."""
    shapes: list[Sequence[Extent]] = [[None] if _is_mask(i) else axes_of(i) for i in indices]
    for position in range(-max(map(len, shapes), default=0), 0):
        aligned = [shape[position] for shape in shapes if len(shape) >= -position]
        rigid = [extent for extent in aligned if static_length(extent) != 1] or [1]
        yield rigid[0] if len(rigid) == 1 else None
