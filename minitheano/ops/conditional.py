"""The op behind `ifelse`: one of two whole tensors, of which only the chosen one is computed."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients, Layout, Op
from minitheano.graph.traverse import topological_order
from minitheano.graph.types import Array, TensorType
from minitheano.graph.variables import Variable
from minitheano.ops.filling import zeros_like


def branch_layout(type: TensorType) -> Layout:
    """What holds of a branch's value whichever is taken: its dtype, and its broadcastable axes."""
    return Layout(type.dtype, tuple(1 if stretches else None for stretches in type.broadcastable))


class IfElse(Op):
    """The branches have one dtype and one broadcasting, but may differ in their lengths."""

    name = "ifelse"
    view_of = frozenset({1, 2})

    def infer(self, condition: Variable, if_true: Variable, if_false: Variable) -> Layout:
        return branch_layout(if_true.type)

    def inputs_needed(self, node: Apply, values: Mapping[Variable, Array]) -> Iterator[Variable]:
        condition, if_true, if_false = node.inputs
        yield condition
        yield if_true if values[condition] else if_false

    def compute(self, condition: Array, if_true: Array, if_false: Array) -> Array:
        return if_true if condition else if_false

    def grad(
        self, g: Variable, out: Variable, condition: Variable, if_true: Variable, if_false: Variable
    ) -> Gradients:
        """`autodiff/branches.py` goes further, and leaves out the other branch's backward pass."""
        return (
            None,
            self(condition, g, zeros_like(if_true)),
            self(condition, zeros_like(if_false), g),
        )


def has_ifelse(outputs: Iterable[Variable]) -> bool:
    return any(isinstance(node.op, IfElse) for node in topological_order(outputs))


class Unchanged(Op):
    """Whether a variable still equals its twin. `rewrite/guards.py` says what that is for."""

    name = "unchanged"

    def infer(self, variable: Variable, twin: Variable) -> Layout:
        return Layout("bool", ())

    def compute(self, value: Array, twin: Array) -> Array:
        return np.bool_(np.array_equal(value, twin, equal_nan=True))
