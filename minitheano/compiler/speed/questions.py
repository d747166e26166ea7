"""What the speed rules ask about a variable."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import TypeAlias

from minitheano.graph.arithmetic import times
from minitheano.graph.extents import Axis, axes_of, static_length
from minitheano.graph.node import Apply
from minitheano.graph.op import Op
from minitheano.graph.shapes import Fill
from minitheano.graph.traverse import topological_order
from minitheano.graph.variables import SharedVariable, Variable
from minitheano.ops.shapes.lengths import traced_to_a_leaf
from minitheano.ops.traits import is_all_zero, value_inputs

SMALL = 1000  # entries: below this, a call costs more than the arithmetic does


class Usage:
    """Who reads each variable in the graph as it was before the pass.

    `originals` grows as the pass goes on: for each variable, those that it has replaced.
    """

    def __init__(
        self, results: Sequence[Variable], originals: Mapping[Variable, list[Variable]]
    ) -> None:
        self._originals = originals
        self._readers: dict[Variable, list[Apply | None]] = defaultdict(list)
        for node in topological_order(results):
            for operand in value_inputs(node):
                self._readers[operand].append(node)
        for result in results:
            self._readers[result].append(None)

    def readers(self, variable: Variable) -> list[Apply | None]:
        """The nodes that read its value, and None for each time that it is a result."""
        originals = self._originals.get(variable, [variable])
        return list(chain.from_iterable(self._readers[old] for old in originals))

    def is_single(self, variable: Variable) -> bool:
        """Whether it has one reader at most, so that a rule may do away with it."""
        originals = self._originals.get(variable, [variable])
        return sum(len(self._readers[old]) for old in originals) <= 1

    def is_result(self, variable: Variable) -> bool:
        return None in self.readers(variable)


SpeedRule: TypeAlias = Callable[[Apply, Usage], Variable | None]


def made_by(variable: Variable, op: Op | type[Op]) -> Apply | None:
    """The node that computes `variable`, if it has that op."""
    node = variable.owner
    return node if node and (node.op is op or type(node.op) is op) else None


def scalar_and_array(variable: Variable) -> tuple[Variable, Variable] | None:
    """The scalar and the array of floats for which `variable` is their product."""
    node = made_by(variable, times)
    if node is None or not variable.type.is_float:
        return None
    factor, x = sorted(node.inputs, key=lambda operand: operand.ndim)
    return (factor, x) if factor.ndim == 0 < x.ndim and factor.dtype == x.dtype else None


def is_zero(variable: Variable) -> bool:
    return variable.ndim == 0 and is_all_zero(variable)


def is_zeros(variable: Variable) -> bool:
    """Whether it is `zeros_like` something."""
    filling = made_by(variable, Fill)
    return filling is not None and is_zero(filling.inputs[1])


def is_small(variable: Variable) -> bool:
    """Whether it has few entries, going by the shapes that the shared variables have now."""
    size = 1
    for axis in axes_of(variable):
        extent = traced_to_a_leaf(axis, most_steps=30)  # a guess must not cost a walk of the graph
        if isinstance(extent, Axis) and isinstance(extent.variable, SharedVariable):
            size *= extent.variable.storage.shape[extent.number]
        else:
            size *= static_length(extent) or SMALL
    return size < SMALL
