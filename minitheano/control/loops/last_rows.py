"""Work out how many of the last rows of a loop's output a program needs.

If a program reads only `h[-1]`, a loop of a million steps can keep one row of `h` and drop the
rest. `rows_needed` finds that number for the forward loop. With `truncate_gradient=k`, the backward
loop visits only the last k steps, and `last_rows_reversed` lets it read only those rows too.

A *stack* is such an output: an array with one row for each step.
"""

from minitheano.compiler.schedule import Check, Hollow, Step, Uses, axes_read
from minitheano.graph.arithmetic import plus
from minitheano.graph.extents import Axis
from minitheano.graph.indexing import IncSubtensor, Subtensor
from minitheano.graph.node import Apply
from minitheano.graph.shapes import Fill
from minitheano.graph.subscripts import fill_slots
from minitheano.graph.traverse import topological_order
from minitheano.graph.variables import Constant, Variable
from minitheano.ops.shapes.broadcasting import Length


def rows_reached(node: Apply) -> int | None:
    """How many rows from the end an indexing node reaches: 3 for `x[-3]`, `x[-3:]` and `x[-3, 0]`.

    None for any other node, and for an index that may reach the start, such as `x[0]` or `x[:-1]`.
    """
    if not isinstance(node.op, Subtensor | IncSubtensor) or not node.op.pattern:
        return None
    indices = node.inputs[1 if isinstance(node.op, Subtensor) else 2 :]
    known = [v.data.tolist() if isinstance(v, Constant) and v.ndim < 2 else v for v in indices]
    first = fill_slots(node.op.pattern, known)[0]
    if not isinstance(first, slice):
        bounds = first if isinstance(first, list) else [first]
    elif isinstance(first.step, Variable):
        return None
    else:
        is_forward = (first.step or 1) > 0
        far, near = (first.start, first.stop) if is_forward else (first.stop, first.start)
        bounds = [far] if near is None else [far, near]
    is_from_the_end = bounds and all(isinstance(b, int) and b < 0 for b in bounds)
    return -min(bounds) if is_from_the_end else None


def rows_needed(stack: Variable, uses: Uses) -> int | None:
    """How many of the last rows of `stack` its uses need. None stands for all."""
    needs = [_rows_needed(step, stack) for step in uses[stack]]
    return None if None in needs else max(filter(None, needs), default=1)


def _rows_needed(step: Step | None, stack: Variable) -> int | None:
    """How many of the last rows of `stack` this use of it needs. None stands for all."""
    # A use that reads only lengths needs one row, unless it asks how many rows there are.
    if isinstance(step, Check | Hollow):
        return None if Axis(stack, 0) in axes_read(step) else 1
    if step and isinstance(step.op, Length):
        return None if step.op.axis == 0 else 1
    is_indexed = step and isinstance(step.op, Subtensor) and stack not in step.inputs[1:]
    return rows_reached(step) if step and is_indexed else None


def last_rows_reversed(stack: Variable, count: int) -> Variable:
    """The last `count` rows of `stack`, in reverse order.

    `stack` is often an adjoint. The adjoint of h for a cost that reads `h[-1]` is an array of zeros
    as large as h, with one row added in. Building that array only to slice it would waste the
    memory that truncation should save. So the nodes that build it are rebuilt on the last rows
    alone.
    """
    nodes = topological_order([stack], inputs_of=_shortenable_inputs)
    kept = max(
        [count, 1, *(rows_reached(node) or 0 for node in nodes if _shortenable_inputs(node))]
    )
    short: dict[Variable, Variable] = {}
    for node in nodes:
        if parts := _shortenable_inputs(node):
            ends = [short[v] if v in short else v[-kept:] for v in parts]
            short[node.output] = node.op(*ends, *node.inputs[len(parts) :])
    return short.get(stack, stack)[: -count - 1 : -1]


def _shortenable_inputs(node: Apply) -> tuple[Variable, ...]:
    """The inputs that can be cut to their last rows, if only the node's last rows are wanted.

    For a + b these are both inputs, since (a + b)[-2:] equals a[-2:] + b[-2:]. Only a few kinds of
    node in a backward pass have any.
    """
    if not node.origin.backward:
        return ()
    if node.op is plus and node.inputs[0].broadcastable == node.inputs[1].broadcastable:
        return node.inputs
    fills = isinstance(node.op, Fill) and node.inputs[1].ndim == 0
    adds_at_the_end = isinstance(node.op, IncSubtensor) and rows_reached(node)
    return node.inputs[:1] if fills or adds_at_the_end else ()
