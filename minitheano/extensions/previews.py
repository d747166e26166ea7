"""Test values, a debugging aid: compute each expression on sample data as soon as it is built.

The user turns `config.compute_test_value` on, and sets `x.tag.test_value` to an array for each
input x. Every result then gets a `tag.test_value` too, and a bad shape is an error on the line that
caused it.
"""

import warnings
from contextlib import suppress

import numpy as np

from minitheano.compiler.evaluate import FAULTS, run_node
from minitheano.graph.node import Apply
from minitheano.graph.quiet import quietly
from minitheano.graph.traverse import topological_order
from minitheano.graph.types import Array, Operand
from minitheano.graph.variables import Constant, SharedVariable, Variable
from minitheano.messages.purpose import Purpose, purpose
from minitheano.ops.leaves.shared import convert
from minitheano.ops.sparse.types import is_sparse
from minitheano.settings import config


def get_test_value(v: Operand) -> Array:
    """The test value of a variable. Raises AttributeError if it has none."""
    if not isinstance(v, Variable):
        return np.asarray(v)
    if hasattr(v.tag, "test_value"):
        return convert(v.tag.test_value, v)
    if isinstance(v, Constant | SharedVariable):
        return v.data if isinstance(v, Constant) else v.storage
    raise AttributeError(f"{v} ({v.type}) has no test value. Set its tag.test_value to an array.")


def compute_test_values(node: Apply) -> None:
    """Give the outputs of a new node their test values, as far as the setting asks for that."""
    if config.compute_test_value == "off" or purpose.get() is Purpose.OWN:
        return
    # In two cases a failure is no mistake of the user's, and is ignored. `grad` may build nodes
    # that it then drops, and a graph that the user copies with `clone` can fall back on the test
    # values of the original.
    if node.origin.backward or purpose.get() is Purpose.CLONE:
        with suppress(AttributeError, *FAULTS):
            _compute(node)
        return
    try:
        _compute(node)
    except AttributeError as missing:
        if config.compute_test_value == "ignore" or purpose.get() is Purpose.STEP:
            # A loop's step is built on placeholder inputs, to which the user cannot give test
            # values.
            return
        message = f"Cannot compute the test value of {node}: {missing}"
        if config.compute_test_value != "warn":
            raise ValueError(message) from None
        warnings.warn_explicit(message, UserWarning, node.origin.file, node.origin.line)


def _compute(node: Apply) -> None:
    """Give test values to the outputs of `node`, and to any ancestors that still lack theirs."""

    def lacking(step: Apply) -> list[Variable]:
        return [v for v in step.inputs if not hasattr(v.tag, "test_value")]

    for step in topological_order(node.outputs, inputs_of=lacking):
        results = quietly(run_node)(step, {v: get_test_value(v) for v in step.inputs})
        for output, result in zip(step.outputs, results, strict=True):
            output.tag.test_value = result.copy() if is_sparse(output) else np.array(result)
