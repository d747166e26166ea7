"""Work out the shape of `x[...]` from the shapes of x and of the index arrays.

`graph/subscripts.py` finds only how many axes the result has, and which of them broadcast. This
version also finds, for example, that `table[rows]` has as many rows as `rows` has entries, and as
many columns as `table`. So the compiler can get the shape of a lookup without doing the lookup.
"""

from collections.abc import Sequence
from typing import Any

from minitheano.graph.extents import Axis, Extent, axes_of, rigid_axes, static_length
from minitheano.graph.subscripts import is_mask
from minitheano.graph.variables import Variable
from minitheano.messages.faults import axes_consumed


def selected_shape(x: Variable, items: Sequence[Any]) -> tuple[Extent, ...]:
    """The shape of `x[items]`, by NumPy's rules.

    A slice keeps its axis, and None adds an axis of length 1. Call the integers and the index
    arrays *pickers*. All the pickers broadcast together into one *block* of axes. If they stand
    side by side in the subscript, the block takes their place. Otherwise it goes to the front. For
    x of shape (a, b, c), and vectors i and j of length n:

        x[:, i, j]   has the shape (a, n)
        x[i, :, j]   has the shape (n, b)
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
    for rigid in rigid_axes([[None] if is_mask(index) else axes_of(index) for index in arrays]):
        block.append(1 if not rigid else rigid[0] if len(rigid) == 1 else None)
    return (*kept[:block_start], *block, *kept[block_start:], *axes)


def _sliced_length(axis: Axis, part: slice) -> Extent:
    """The length of `axis` after the slice `part`, or None if that is not known yet."""
    if part == slice(None):
        return axis
    length, x = static_length(axis), axis.variable
    if length is None or any(isinstance(b, Variable) for b in (part.start, part.stop, part.step)):
        return None
    remaining = len(range(length)[part])
    # Saying that the length is 1 would make the axis broadcastable, which the user has not asked
    # for. The exception is a part of a shape, such as x.shape[:1]: `reshape` needs to know its
    # length.
    may_be_a_shape = x.owner is not None and (x.dtype, x.ndim) == ("int64", 1)
    return None if remaining == 1 and length != 1 and not may_be_a_shape else remaining
