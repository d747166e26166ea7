"""Write the error message for a node that cannot be computed, because of a bad shape or index.

The message names the user's variables, and the line that built the node. `check_statically` finds
some mistakes as soon as the node is built. The compiler reports the others when a call fails.
"""

from collections.abc import Sequence
from typing import Any

from minitheano.graph.elementwise import Elementwise
from minitheano.graph.extents import Axis, Extent, static_length
from minitheano.graph.indexing import Subtensor
from minitheano.graph.node import Apply
from minitheano.graph.shapes import Fill, Shape
from minitheano.graph.subscripts import fill_slots, is_mask
from minitheano.graph.types import Array

OPENING = "Cannot compute"
MOST_OPERANDS = 6  # listed in one message


def fault_report(node: Apply, problem: str, values: Sequence[Array] | None = None) -> str:
    """The message: the `problem`, a line for each operand, and the line that built the node.

    `values` are the operands' arrays, if the failure happened during a call.
    """
    lines = [f"{OPENING} {node}: {problem}"]
    for position, operand in enumerate(node.inputs[:MOST_OPERANDS]):
        if values is None:
            lines.append(f"  {operand}: {operand.type}")
        elif operand.ndim == 0:
            lines.append(f"  {operand}: {operand.dtype} scalar, equal to {values[position]}")
        else:
            lines.append(f"  {operand}: {operand.dtype}, shape {values[position].shape}")
    if node.origin.file:
        built = "It is part of the gradient of" if node.origin.backward else "It was built at"
        lines.append(f"{built} {node.origin}")
    return "\n".join(lines)


def is_report(error: Exception) -> bool:
    """Whether the message of `error` was already written by `fault_report`."""
    return str(error).startswith(OPENING)


def check_statically(node: Apply) -> None:
    """Raise now, on the line that builds `node`, if its types show that it cannot run."""
    for pair in node.equal_lengths:
        first, second = map(static_length, pair)
        if first is not None and second is not None and first != second:
            raise length_mismatch(node, pair, (first, second))
    if isinstance(node.op, Subtensor) and (error := index_out_of_bounds(node)):
        # Indexing a shape is exempt: programs write `columns = x.shape[1]` even for a vector x, and
        # then use it only if x is a matrix.
        indexed = node.inputs[0].owner
        if not (indexed and isinstance(indexed.op, Shape)):
            raise error


def index_out_of_bounds(node: Apply) -> IndexError | None:
    """For a node `x[...]`, an error if the type of x shows that an index is out of bounds."""
    assert isinstance(node.op, Subtensor)
    x, *indices = node.inputs
    items, axis = fill_slots(node.op.pattern, indices), 0
    for item in items:
        length = x.type.shape[axis] if isinstance(item, int) else None
        if length is not None and not -length <= item < length:
            problem = f"axis {axis} of {x} has length {length}"
            return IndexError(f"Index {item} is out of bounds: {problem}.")
        axis += x.ndim - sum(map(axes_consumed, items)) if item is Ellipsis else axes_consumed(item)
    return None


def axes_consumed(item: Any) -> int:
    """How many axes of x one item of the subscript indexes. A boolean mask can index several."""
    if item is None or item is Ellipsis:
        return 0
    return int(item.ndim) if is_mask(item) else 1


def length_mismatch(
    node: Apply,
    extents: tuple[Extent, Extent],
    lengths: tuple[int, int],
    values: Sequence[Array] | None = None,
) -> ValueError:
    """The error for two axes (`extents`) that must be equally long, but have these `lengths`."""
    first, second = map(_length_phrase, extents, lengths)
    report = fault_report(node, f"the shapes do not match: {first}, but {second}.", values)
    fix = "Make these lengths equal: look for a missing transpose, or data of another size."
    for extent, length in zip(extents, lengths, strict=True):
        if isinstance(node.op, Elementwise | Fill) and length == 1 and isinstance(extent, Axis):
            fix = (
                "A length-1 axis broadcasts only if it was declared broadcastable: use "
                f"T.addbroadcast({extent.variable}, {extent.number}), or declare it with T.row, "
                "T.col, keepdims=True or shared(..., broadcastable=...)."
            )
    return ValueError(f"{report}\n{fix}")


def _length_phrase(extent: Extent, length: int) -> str:
    if isinstance(extent, Axis):
        return f"axis {extent.number} of {extent.variable} has length {length}"
    return f"the length must be {length}"
