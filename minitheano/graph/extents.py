"""How an op says what it knows about the length of an axis.

One statement, such as "a product has as many rows as its left operand", serves four ends: the
static shape of the result, shape errors while building, shape checks while running, and
finding `y.shape` without computing `y`.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from minitheano.graph.variables import Variable


class Axis(NamedTuple):
    """The length of an axis of some variable, whatever that turns out to be."""

    variable: Variable
    number: int


Extent: TypeAlias = Axis | int | None  # None: only running the op will tell


def axes_of(variable: Variable) -> tuple[Axis, ...]:
    return tuple([Axis(variable, number) for number in range(variable.type.ndim)])


def static_length(extent: Extent) -> int | None:
    if isinstance(extent, Axis):
        return extent.variable.type.shape[extent.number]
    return extent


def broadcast_shape(shapes: Sequence[Sequence[Axis]]) -> tuple[Extent, ...]:
    """The shape that `shapes` broadcast to."""
    return tuple(rigid[0] if rigid else 1 for rigid in _rigid_axes(shapes))


def broadcast_conditions(shapes: Sequence[Sequence[Axis]]) -> Iterator[tuple[Extent, Extent]]:
    """The lengths that must be equal for `shapes` to broadcast."""
    for rigid in _rigid_axes(shapes):
        for other in rigid[1:]:
            yield rigid[0], other


def _rigid_axes(shapes: Sequence[Sequence[Axis]]) -> Iterator[list[Axis]]:
    """Align the shapes at their ends, and give the axes at each position that cannot stretch."""
    ndim = max(map(len, shapes))
    for position in range(-ndim, 0):
        aligned = [shape[position] for shape in shapes if len(shape) >= -position]
        yield [axis for axis in aligned if static_length(axis) != 1]


def traced_to_a_leaf(extent: Extent, most_steps: float = math.inf) -> Extent:
    """The same length, in terms of an input, a constant or a shared variable if it can be."""
    while isinstance(extent, Axis) and (node := extent.variable.owner) and most_steps > 0:
        most_steps -= 1
        extent = node.layouts[extent.variable.index].shape[extent.number]
    return extent
