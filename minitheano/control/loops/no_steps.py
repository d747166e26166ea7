"""Find the shape of a loop's output when the loop takes no steps.

If each step would emit a vector of 5 numbers, a loop of no steps must give an array of shape
(0, 5). But no row was computed that could tell us the 5. Usually the shapes of the operands tell
it. Where they do not, we run a *trial*: one cheap step, with zeros as the entries of the sequences.
"""

from collections.abc import Callable
from typing import Any

from minitheano.compiler.compound import Compound, ops_within
from minitheano.compiler.evaluate import FAULTS
from minitheano.compiler.program import has_no_effects
from minitheano.graph.extents import Axis
from minitheano.graph.node import Apply
from minitheano.graph.op import Layout
from minitheano.graph.traverse import topological_order
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.ops.shapes.broadcasting import Length, lengths_of, patternbroadcast
from minitheano.ops.shapes.creation import zeros


def trial_lengths(row: Variable) -> list[Variable]:
    """Variables for the lengths of `row`, which are computed by a cheap copy of the step.

    The copy has zeros in place of each float array whose shape is known without computing the
    array, and in place of each result that a trial must not compute.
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


# The generated code calls this function too.
def tried_shape(lengths: Callable[..., Any], known: list[int], *inputs: Array) -> list[int]:
    """Run the trial `lengths(*inputs)`, and return the shape that it finds.

    If the zeros make it fail, return `known` instead, which has 0 for each unknown length.
    """
    try:
        return list(lengths(*inputs))
    except FAULTS:
        return known


def _is_harmless(node: Apply) -> bool:
    """Whether a trial may run `node`. It must not print, or wait for an `until` for ever."""
    return has_no_effects(node) and not any(
        isinstance(op, Compound) and op.may_not_end for op in ops_within(node.op)
    )


def _zeros(layout: Layout) -> Variable:
    shape = [Length(n.number)(n.variable) if isinstance(n, Axis) else n or 0 for n in layout.shape]
    return zeros(shape, layout.dtype)
