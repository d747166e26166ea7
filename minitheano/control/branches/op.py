"""The op behind `ifelse`: one of two whole tensors, of which only the chosen one is computed."""

from collections.abc import Iterable

import numpy as np

from minitheano.graph.op import Gradients, Layout, Op
from minitheano.graph.traverse import topological_order
from minitheano.graph.types import Array, TensorType
from minitheano.graph.variables import Variable
from minitheano.ops.shapes.filling import zeros_like
from minitheano.ops.traits import Traits


def branch_layout(type: TensorType) -> Layout:
    """What holds of a branch's value whichever is taken: its dtype, and its broadcastable axes."""
    return Layout(type.dtype, tuple(1 if stretches else None for stretches in type.broadcastable))


class IfElse(Op, Traits):
    """The branches have one dtype and one broadcasting, but may differ in their lengths."""

    name = "ifelse"
    view_of = frozenset({1, 2})

    def infer(self, condition: Variable, if_true: Variable, if_false: Variable) -> Layout:
        return branch_layout(if_true.type)

    def compute(self, condition: Array, if_true: Array, if_false: Array) -> Array:
        return if_true if condition else if_false

    def grad(
        self, g: Variable, out: Variable, condition: Variable, if_true: Variable, if_false: Variable
    ) -> Gradients:
        """`gradient.py` goes further, and leaves out the other branch's backward pass."""
        return (
            None,
            self(condition, g, zeros_like(if_true)),
            self(condition, zeros_like(if_false), g),
        )


def has_ifelse(outputs: Iterable[Variable]) -> bool:
    return any(isinstance(node.op, IfElse) for node in topological_order(outputs))


class Unchanged(Op, Traits):
    """Whether a variable equals a private copy of itself: see `compiler/rewrites/guards.py`."""

    name = "unchanged"

    def infer(self, variable: Variable, twin: Variable) -> Layout:
        return Layout("bool", ())

    def compute(self, value: Array, twin: Array) -> Array:
        return np.bool_(np.array_equal(value, twin, equal_nan=True))
