"""Compute a graph one node after another, without compiling it. This defines what a graph means.

Generated code is a faster way to the same values, and the tests compare the two. The evaluator is
also how an error gets its message: when generated code fails, the user's own graph is evaluated on
the same inputs, and fails at a node that has the user's names and line number.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextvars import ContextVar

from minitheano.compiler.compound import Compound
from minitheano.compiler.schedule import Uses, uses_in
from minitheano.control.branches import IfElse
from minitheano.graph.extents import Axis, Extent
from minitheano.graph.node import Apply
from minitheano.graph.program import Program
from minitheano.graph.quiet import quietly
from minitheano.graph.traverse import leaves, topological_order, walk
from minitheano.graph.types import Array
from minitheano.graph.variables import Constant, SharedVariable, Variable
from minitheano.messages.faults import fault_report, is_report, length_mismatch
from minitheano.messages.origin import holding
from minitheano.ops.elementwise.probes import Print

# What an op raises for values that it cannot work on.
FAULTS = (IndexError, ValueError, ZeroDivisionError, AssertionError)

_replaying: ContextVar[bool] = ContextVar("replaying", default=False)


def evaluate(
    outputs: Sequence[Variable], inputs: Mapping[Variable, Array]
) -> dict[Variable, Array]:
    """The value of each of `outputs`, and of every variable on the way to them."""
    values: dict[Variable, Array] = {
        leaf: leaf.data if isinstance(leaf, Constant) else leaf.storage
        for leaf in leaves(outputs)
        if isinstance(leaf, Constant | SharedVariable)
    }
    values.update(inputs)

    uses = uses_in(topological_order(outputs), outputs) if _replaying.get() else None
    run = quietly(run_node)
    for node in walk(outputs, inputs, lambda node: _inputs_needed(node, values)):
        values.update(zip(node.outputs, run(node, values, uses), strict=True))
    return values


def _inputs_needed(node: Apply, values: Mapping[Variable, Array]) -> Iterator[Variable]:
    """The inputs to compute for `node`: all of them, or for an `ifelse` only the chosen branch.

    `walk` computes each input before it asks for the next, so the condition has its value in time.
    """
    if isinstance(node.op, IfElse):
        condition, if_true, if_false = node.inputs
        yield condition
        yield if_true if values[condition] else if_false
    else:
        yield from node.inputs


def explained(error: Exception, program: Program, inputs: Sequence[Array]) -> Exception:
    """The same `error` that the generated code has raised, but in the terms of the user's graph.

    To get that error, the call is *replayed*: the user's graph is evaluated on the same inputs. In
    a replay, `Print` ops stay silent, and a loop stores only the results that something reads.
    """
    try:
        with holding(_replaying, True):
            evaluate(program.results, dict(zip(program.inputs, inputs, strict=True)))
    except FAULTS as report:
        return report.with_traceback(None)
    except MemoryError:  # in work that the generated code skips
        pass
    return error


def run_node(
    node: Apply, values: Mapping[Variable, Array], uses: Uses | None = None
) -> Sequence[Array]:
    """The values of the outputs of `node`. With `uses`, a loop may skip what nothing reads."""
    operands = [values.get(operand) for operand in node.inputs]
    if isinstance(node.op, Print) and _replaying.get():
        return operands
    for first, second in node.equal_lengths:
        lengths = length_in(first, values), length_in(second, values)
        if lengths[0] != lengths[1]:
            raise length_mismatch(node, (first, second), lengths, operands)
    try:
        if uses is not None and isinstance(node.op, Compound):
            result = node.op.compute_for(node, uses, *operands)
        else:
            result = node.op.compute(*operands)
    except FAULTS as error:
        if not is_report(error):  # a node inside a loop may have written a better report
            error.args = (fault_report(node, str(error), operands),)  # the error keeps its class
        raise
    return [result] if len(node.outputs) == 1 else result


def length_in(extent: Extent, values: Mapping[Variable, Array]) -> int:
    """The number that `extent` stands for, when the variables have these values."""
    assert extent is not None
    return int(values[extent.variable].shape[extent.number]) if isinstance(extent, Axis) else extent
