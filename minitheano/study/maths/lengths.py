"""Which axes of a graph have the same length, so that a formula can call each `len(y)`."""

from collections.abc import Sequence

from minitheano.graph.extents import Axis, Extent, axes_of, static_length
from minitheano.graph.indexing import ARange, Subtensor
from minitheano.graph.node import Apply
from minitheano.graph.subscripts import SLOT
from minitheano.graph.variables import SharedVariable, Variable
from minitheano.ops.elementwise.arithmetic import root
from minitheano.ops.shapes.indexing import SurvivingWrites
from minitheano.ops.shapes.lengths import extent_of


class Lengths:
    """A union-find, in which the root of each class is the member that reads best."""

    def __init__(self, nodes: Sequence[Apply]) -> None:
        self._parent: dict[Axis | int, Axis | int] = {}
        self._shared: set[SharedVariable] = set()
        self.radicands: set[Variable] = set()  # what the norms among the nodes are roots of
        self.include(nodes)

    def include(self, nodes: Sequence[Apply]) -> None:
        for node in nodes:
            self._shared.update(v for v in node.inputs if isinstance(v, SharedVariable))
            self.radicands.update(node.inputs[:1] if node.op is root else ())
            for first, second in node.equal_lengths:
                self._join(first, second)
            for output, layout in zip(node.outputs, node.layouts, strict=True):
                for number, extent in enumerate(layout.shape):
                    known = self.implied(node) if extent is None else extent
                    self._join(Axis(output, number), known)

    def plainest(self, extent: Axis | int) -> Axis | int:
        length = static_length(extent)
        found = extent if length is None else length
        while found in self._parent:
            found = self._parent[found]
        return found

    def differ(self, one: Axis, other: Axis) -> bool:
        """Whether the types, or the present values of shared variables, tell the two apart."""
        present = {
            self.plainest(a): v.storage.shape[a.number] for v in self._shared for a in axes_of(v)
        }
        first, second = (present.get(axis, axis) for axis in map(self.plainest, (one, other)))
        return isinstance(first, int) and isinstance(second, int) and first != second

    def _join(self, one: Extent, other: Extent) -> None:
        if one is not None and other is not None:
            best, worse = sorted([self.plainest(other), self.plainest(one)], key=_awkwardness)
            if best != worse and isinstance(worse, Axis):
                self._parent[worse] = best

    def implied(self, node: Apply) -> Extent:
        """The lengths of arange(len(y)) and of p[rows, y], which their ops leave open."""
        if isinstance(node.op, ARange):
            start, stop, step = map(extent_of, node.inputs)
            return stop if (start, step) == (0, 1) else None
        if isinstance(node.op, Subtensor | SurvivingWrites) and node.output.ndim == 1:
            indices = node.inputs[1:]
            are_all = [entry for entry in node.op.pattern if entry is not ...] == [
                SLOT
            ] * node.inputs[0].ndim
            if are_all and all(index.ndim == 1 and index.type.is_integer for index in indices):
                lengths = {self.plainest(Axis(index, 0)) for index in indices}
                return Axis(indices[0], 0) if len(lengths) == 1 else None
        return None


def _awkwardness(extent: Axis | int) -> tuple[int, ...]:
    if isinstance(extent, int):
        return ()
    variable = extent.variable
    return variable.owner is not None, not variable.name, variable.ndim, extent.number
