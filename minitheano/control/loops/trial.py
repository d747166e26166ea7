"""The shape of a row when there is no row: a loop of no steps still gives, say, a 0 by 5 stack.

Where the operands do not tell that shape, a trial step on entries of zeros does.
"""

from collections.abc import Callable
from typing import Any

from minitheano.compiler.compound import Compound, ops_within
from minitheano.graph.extents import Axis
from minitheano.graph.node import Apply
from minitheano.graph.op import Layout
from minitheano.graph.traverse import topological_order
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.ops.shapes.broadcasting import Length, lengths_of, patternbroadcast
from minitheano.ops.shapes.creation import zeros
from minitheano.ops.traits import traits


def trial_lengths(row: Variable) -> list[Variable]:
    """The lengths of `row`, in a cheap copy of the step.

    Zeros stand in for each float array whose shape is known without computing it, and for whatever
    must not run in a trial.
    """
    trial: dict[Variable, Variable] = {}
    for node in topological_order([row]):
        copy = node.rebuilt([trial.get(v, v) for v in node.inputs])
        for old, new, layout in zip(node.outputs, copy.outputs, copy.layouts, strict=True):
            is_plain_data = new.type.is_float and new.ndim > 0 and None not in layout.shape
            if is_plain_data or not _is_harmless(node):
                new = patternbroadcast(_zeros(layout), old.broadcastable)
            trial[old] = new
    return lengths_of(trial.get(row, row))


def tried_shape(lengths: Callable[..., Any], known: list[int], *inputs: Array) -> list[int]:
    """What `lengths` gives. If the zeros make it fail, `known`, which has 0 for what is unknown."""
    try:
        return list(lengths(*inputs))
    except (IndexError, ValueError, ZeroDivisionError, AssertionError):
        return known


def _is_harmless(node: Apply) -> bool:
    """A trial must not print, nor wait for an `until` that zeros may never satisfy."""
    ops = ops_within(node.op)
    return not any(
        traits(op).has_effects or (isinstance(op, Compound) and op.may_not_end) for op in ops
    )


def _zeros(layout: Layout) -> Variable:
    shape = [Length(n.number)(n.variable) if isinstance(n, Axis) else n or 0 for n in layout.shape]
    return zeros(shape, layout.dtype)
