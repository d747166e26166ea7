"""What is known about the lengths of axes, so that a formula can write each length in one way.

In `dot(x, w) - y`, the product has as many entries as x has rows, and the subtraction needs y to
have that many too. So all three lengths are equal, and the formula calls each of them `len(y)`.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from minitheano.compiler.schedule import root_of
from minitheano.graph.extents import Axis, Extent, axes_of
from minitheano.graph.indexing import ARange, Subtensor
from minitheano.graph.node import Apply
from minitheano.graph.op import Op
from minitheano.graph.subscripts import SLOT, fill_slots
from minitheano.graph.variables import SharedVariable, Variable
from minitheano.ops.elementwise.arithmetic import root
from minitheano.ops.elementwise.logic import minimum
from minitheano.ops.shapes.broadcasting import Length
from minitheano.ops.shapes.indexing import SurvivingWrites
from minitheano.ops.shapes.joining import Concatenate
from minitheano.ops.shapes.lengths import extent_of
from minitheano.ops.shapes.reshaping import Flatten
from minitheano.study.maths.sums import add
from minitheano.study.maths.terms import (
    ONE,
    ZERO,
    Product,
    Shape,
    Term,
    look_up,
    measure,
    multiply,
    number,
)


class Lengths:
    """The axes of a graph, in groups that have one length.

    This is a union-find structure: each axis points to another of its group, and following the
    pointers leads to the member that reads best.
    """

    def __init__(self, nodes: Sequence[Apply]) -> None:
        self._parent: dict[Axis | int, Axis | int] = {}
        self._shared: set[SharedVariable] = set()
        self.radicands: set[Variable] = set()  # the sums that the graph's norms are the roots of
        self.include(nodes)

    def include(self, nodes: Sequence[Apply]) -> None:
        """Join the groups of any two axes that these `nodes` show to be equally long."""
        for node in nodes:
            self._shared.update(v for v in node.inputs if isinstance(v, SharedVariable))
            self.radicands.update(node.inputs[:1] if node.op is root else ())
            own = [(axis, self.inferred(axis)) for v in node.outputs for axis in axes_of(v)]
            for one, other in node.equal_lengths + own:
                if one is not None and other is not None:
                    best, worse = sorted(map(self.plainest, (other, one)), key=_awkwardness)
                    if best != worse and isinstance(worse, Axis):
                        self._parent[worse] = best

    def plainest(self, extent: Axis | int) -> Axis | int:
        """The member of the group of `extent` that reads best."""
        return root_of(extent, self._parent)

    def present(self) -> dict[Axis | int, int]:
        """The lengths that the present values of the shared variables tell."""
        return {
            self.plainest(a): v.storage.shape[a.number] for v in self._shared for a in axes_of(v)
        }

    def differ(self, one: Axis, other: Axis) -> bool:
        """Whether the two lengths are known to differ, from types or from shared values."""
        present = self.present()
        first, second = (present.get(axis, axis) for axis in map(self.plainest, (one, other)))
        return isinstance(first, int) and isinstance(second, int) and first != second

    def inferred(self, axis: Axis) -> Extent:
        """Where an axis of a node's output gets its length from.

        The op usually says. It does not for arange(len(y)) or p[rows, y], so those are done here.
        """
        node: Any = axis.variable.owner
        if isinstance(node.op, ARange):
            start, stop, step = map(extent_of, node.inputs)
            return stop if (start, step) == (0, 1) else None
        if isinstance(node.op, Subtensor | SurvivingWrites):
            x, *indices = node.inputs
            are_vectors = all(index.ndim == 1 and index.type.is_integer for index in indices)
            are_all = 0 < x.ndim == len(indices) and {*node.op.pattern} <= {SLOT, ...}
            if are_vectors and are_all and len({self.plainest(Axis(k, 0)) for k in indices}) == 1:
                return Axis(indices[0], 0)
        return node.layouts[axis.variable.index].shape[axis.number]


def _awkwardness(extent: Axis | int) -> tuple[int, ...]:
    """A sort key that puts first the length that reads best.

    That is a number. Next comes an axis of a variable that no node computes, preferably one with a
    name and with few axes.
    """
    if isinstance(extent, int):
        return ()
    variable = extent.variable
    return variable.owner is not None, not variable.name, variable.ndim, extent.number


# An op's `infer` can only say that two lengths are equal. A formula can also do arithmetic on them:
# concatenate([x, y]) has len(x) + len(y) rows.


def count_rows(op: Op, parts: Sequence[Term], shape: Shape) -> Shape:
    """The `shape` of a call, with an unknown number of rows filled in if `ROWS` can tell it."""
    return shape and [shape[0] or look_up(ROWS, op, op, *parts) or False, *shape[1:]]


def subscript(op: Any, places: Sequence[Term]) -> tuple[Any, ...]:
    """The items between the brackets of x[...], with each number as an int."""
    return fill_slots(op.pattern, list(map(as_int, places)))


def as_int(term: Term) -> Any:
    return term if term.value is None else int(term.value)


def sliced_rows(op: Op, x: Term, *places: Term) -> range | None:
    """The rows that the slice x[a:b:c] takes, if the bounds and len(x) are all known numbers."""
    match subscript(op, places):
        case [slice() as part]:
            with suppress(TypeError, ValueError):  # one of them is a term, or the step is 0
                return range(as_int(measure(x, 0)))[part]
    return None


def _rows_of_slice(op: Op, *parts: Term) -> Term | None:
    rows = sliced_rows(op, *parts)
    return None if rows is None else number(len(rows))


def _rows_of_range(op: Op, start: Term, stop: Term, step: Term) -> Term | None:
    """arange(n) has n entries only if n is not negative."""
    return stop if (start, step) == (ZERO, ONE) and _is_never_negative(stop) else None


def _is_never_negative(term: Term) -> bool:
    if term.op == minimum or (isinstance(term, Product) and term.coefficient >= 0):
        return all(map(_is_never_negative, term.parts))
    return isinstance(term.op, Length)


ROWS: dict[Any, Any] = {
    Concatenate(0): lambda op, *parts: add(*(measure(part, 0) for part in parts)),
    Flatten(1): lambda op, x: multiply(*(measure(x, -1 - k) for k in range(x.ndim))),
    Subtensor(((None, None, -1),)): lambda op, x: measure(x, 0),
    Subtensor: _rows_of_slice,
    ARange: _rows_of_range,
}
