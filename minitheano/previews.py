"""Test values: with `config.compute_test_value` on, each expression is computed as it is built.

Give each input a `tag.test_value`. Every result then has one too, and a bad shape is an error on
the line that made it.
"""

import sys
import warnings
from contextlib import suppress

import numpy as np

from minitheano.backend.evaluate import FAULTS, run_node
from minitheano.graph import node as nodes
from minitheano.graph.convert import convert
from minitheano.graph.node import Apply
from minitheano.graph.traverse import topological_order
from minitheano.graph.types import Array
from minitheano.graph.variables import Constant, SharedVariable, Variable
from minitheano.ops.leaves import Operand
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


def _on_new_node(node: Apply) -> None:
    if config.compute_test_value == "off":
        return
    layers = _calling_layers()
    if not layers.isdisjoint({"backend", "rewrite", "pickling", "study"}):
        return  # a working copy, which is no part of the user's graph
    if node.origin.backward:  # a rule may build shares that it then drops
        with suppress(AttributeError, *FAULTS):
            _compute(node)
        return
    try:
        _compute(node)
    except AttributeError as missing:
        if config.compute_test_value == "ignore" or "loops" in layers:
            return  # a loop's step is built on stand-ins, which the user cannot give values to
        message = f"Cannot compute the test value of {node}: {missing}"
        if config.compute_test_value != "warn":
            raise ValueError(message) from None
        warnings.warn_explicit(message, UserWarning, node.origin.file, node.origin.line)


def _compute(node: Apply) -> None:
    """Give test values to the outputs of `node`, and to any ancestors that still lack theirs."""

    def lacking(step: Apply) -> list[Variable]:
        return [v for v in step.inputs if not hasattr(v.tag, "test_value")]

    for step in topological_order(node.outputs, inputs_of=lacking):
        with np.errstate(all="ignore"):
            results = run_node(step, {v: get_test_value(v) for v in step.inputs})
        for output, result in zip(step.outputs, results, strict=True):
            output.tag.test_value = np.array(result)


def _calling_layers() -> set[str]:
    """The parts of minitheano that are on the call stack."""
    import traceback  # here, to keep `import minitheano` quick

    modules = (
        frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe())
    )
    return {name.split(".")[1] for name in modules if name.startswith("minitheano.")}


nodes.observers.append(_on_new_node)
