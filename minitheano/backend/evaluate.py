"""The plain evaluator: one node after another. It defines what a graph means.

Generated code is a faster way to the same values, and the tests hold it to that.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from minitheano.graph.extents import Axis, Extent
from minitheano.graph.faults import fault_report, is_report, length_mismatch
from minitheano.graph.node import Apply
from minitheano.graph.traverse import leaves, walk
from minitheano.graph.types import Array
from minitheano.graph.variables import Constant, SharedVariable, Variable

# What an op raises for values that it cannot work on.
FAULTS = (IndexError, ValueError, ZeroDivisionError, AssertionError)


def evaluate(
    outputs: Sequence[Variable], inputs: Mapping[Variable, Array]
) -> dict[Variable, Array]:
    """The value of each of `outputs`, and of every variable on the way to them."""
    values: dict[Variable, Array] = {}
    for leaf in leaves(outputs):
        if isinstance(leaf, Constant):
            values[leaf] = leaf.data
        elif isinstance(leaf, SharedVariable):
            values[leaf] = leaf.storage
    values.update(inputs)

    with np.errstate(all="ignore"):
        for node in walk(outputs, inputs, lambda node: node.op.inputs_needed(node, values)):
            results = run_node(node, values)
            values.update(zip(node.outputs, results, strict=True))
    return values


def run_node(node: Apply, values: Mapping[Variable, Array]) -> Sequence[Array]:
    operands = [values.get(operand) for operand in node.inputs]
    for first, second in node.equal_lengths:
        lengths = _length(first, values), _length(second, values)
        if lengths[0] != lengths[1]:
            raise length_mismatch(node, (first, second), lengths, operands)
    try:
        result = node.op.compute(*operands)
    except FAULTS as error:
        if is_report(error):  # from a node of an inner graph, which knows more
            raise
        kind = next(kind for kind in FAULTS if isinstance(error, kind))
        raise kind(fault_report(node, str(error), operands)) from None
    return [result] if len(node.outputs) == 1 else result


def _length(extent: Extent, values: Mapping[Variable, Array]) -> int:
    assert extent is not None
    return int(values[extent.variable].shape[extent.number]) if isinstance(extent, Axis) else extent
