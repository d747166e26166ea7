"""What the speed rules ask about a variable."""

from collections.abc import Callable
from typing import TypeAlias

from minitheano.graph.extents import Axis, axes_of, static_length
from minitheano.graph.node import Apply
from minitheano.graph.op import Op
from minitheano.graph.shapes import Fill
from minitheano.graph.variables import SharedVariable, Variable
from minitheano.ops.shapes.lengths import traced_to_a_leaf
from minitheano.ops.traits import is_all_zero

SingleUse: TypeAlias = Callable[[Variable], bool]
SpeedRule: TypeAlias = Callable[[Apply, SingleUse], Variable | None]

SMALL = 1000  # entries: below this, a call costs more than the arithmetic does


def made_by(variable: Variable, op: Op | type[Op]) -> Apply | None:
    """The node that computes `variable`, if it has that op."""
    node = variable.owner
    return node if node and (node.op is op or type(node.op) is op) else None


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
