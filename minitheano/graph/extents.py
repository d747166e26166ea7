"""How an op says what it knows about the length of an axis.

Most lengths are not known while the graph is built. But an op can still say "my result has as many
rows as my left operand", by giving `Axis(left, 0)` where a number would go.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from .variables import Variable


class Axis(NamedTuple):
    """The length of an axis of some variable, whatever that turns out to be."""

    variable: Variable
    number: int


Extent: TypeAlias = Axis | int | None  # None: only running the op will tell


def axes_of(variable: Variable) -> tuple[Axis, ...]:
    """The shape of `variable`, as extents."""
    return tuple([Axis(variable, number) for number in range(variable.type.ndim)])


def static_length(extent: Extent) -> int | None:
    """The length as a number, if the types tell it."""
    return extent.variable.type.shape[extent.number] if isinstance(extent, Axis) else extent


def broadcast_shape(shapes: Sequence[Sequence[Extent]]) -> tuple[Extent, ...]:
    """The shape that `shapes` broadcast to: (n, 1) and (m,) give (n, m)."""
    return tuple(rigid[0] if rigid else 1 for rigid in rigid_axes(shapes))


def broadcast_conditions(shapes: Sequence[Sequence[Extent]]) -> Iterator[tuple[Extent, Extent]]:
    """The lengths that must be equal for `shapes` to broadcast: (n, k) and (m,) need k = m."""
    for rigid in rigid_axes(shapes):
        for other in rigid[1:]:
            yield rigid[0], other


def rigid_axes(shapes: Sequence[Sequence[Extent]]) -> Iterator[list[Extent]]:
    """Align the shapes at their ends, and give the axes at each position that cannot stretch."""
    for position in range(-max(map(len, shapes), default=0), 0):
        aligned = [shape[position] for shape in shapes if len(shape) >= -position]
        yield [axis for axis in aligned if static_length(axis) != 1]
