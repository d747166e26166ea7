"""`ifelse`: choose between two whole tensors, and compute only the chosen one.

This file has the function and its op. `autodiff/shares.py` keeps the backward pass out of the
branch that is not taken, and `compiler/branches.py` does the same for the generated code.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from minitheano.graph.elementwise import cast
from minitheano.graph.op import Gradients, Layout, Op
from minitheano.graph.traverse import topological_order
from minitheano.graph.types import Array, Operand, TensorType
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.arguments import listed
from minitheano.ops.elementwise.dtypes import promote
from minitheano.ops.shapes.broadcasting import patternbroadcast
from minitheano.ops.shapes.filling import zeros_like
from minitheano.ops.traits import Traits


def ifelse(condition: Operand, then_branch: Any, else_branch: Any, name: str | None = None) -> Any:
    """`then_branch` if the scalar `condition` is true, else `else_branch`. Both may be lists.

    >>> x = T.dscalar("x")
    >>> theano.ifelse.ifelse(x > 0, T.sqrt(x), -x).eval({x: -4})
    array(4.)
    """
    condition = as_variable(condition)
    if condition.ndim != 0:
        raise TypeError(
            f"ifelse needs a scalar condition, but {condition} is {condition.type}. "
            "To choose entry by entry, use T.switch."
        )
    thens, elses = listed(then_branch), listed(else_branch)
    if len(thens) != len(elses):
        raise ValueError(
            f"One branch of ifelse has {len(thens)} values, and the other {len(elses)}."
        )
    chosen = [IfElse()(condition, *_alike(*pair)) for pair in zip(thens, elses, strict=True)]
    if isinstance(then_branch, list | tuple):
        return tuple(chosen) if isinstance(then_branch, tuple) else chosen
    chosen[0].name = name
    return chosen[0]


def _alike(if_true: Operand, if_false: Operand) -> list[Variable]:
    """The two branches, with one dtype and the same broadcastable axes."""
    a, b = promote([if_true, if_false])
    if a.ndim != b.ndim:
        raise TypeError(
            f"The branches of ifelse need the same number of axes, but {a} is {a.type} "
            f"and {b} is {b.type}."
        )
    pattern = [x and y for x, y in zip(a.broadcastable, b.broadcastable, strict=True)]
    return [patternbroadcast(cast(v, np.result_type(a.dtype, b.dtype)), pattern) for v in (a, b)]


def branch_layout(type: TensorType) -> Layout:
    """What is known of the result before a branch is chosen: its dtype, and which axes are 1."""
    return Layout(type.dtype, tuple(1 if stretches else None for stretches in type.broadcastable))


class IfElse(Op, Traits):
    """The branches have the same dtype and broadcastable axes, but may differ in their lengths."""

    name = "ifelse"
    view_of = frozenset({1, 2})

    def infer(self, condition: Variable, if_true: Variable, if_false: Variable) -> Layout:
        return branch_layout(if_true.type)

    def compute(self, condition: Array, if_true: Array, if_false: Array) -> Array:
        return if_true if condition else if_false

    def grad(
        self, g: Variable, out: Variable, condition: Variable, if_true: Variable, if_false: Variable
    ) -> Gradients:
        """The plain rule. `autodiff/shares.py` does better, and skips the branch not taken."""
        return (
            None,
            self(condition, g, zeros_like(if_true)),
            self(condition, zeros_like(if_false), g),
        )


def has_ifelse(outputs: Iterable[Variable]) -> bool:
    return any(isinstance(node.op, IfElse) for node in topological_order(outputs))


class Unchanged(Op, Traits):
    """The condition of the `ifelse` that chooses between a stable gradient and the written one.

    A stable gradient may skip a variable of the formula. That is right only if the user does not
    replace that variable, by `function(givens=...)`. This op is true if the variable still equals a
    private copy of itself, its `twin`. See `compiler/rewrites/guards.py`.
    """

    name = "unchanged"

    def infer(self, variable: Variable, twin: Variable) -> Layout:
        return Layout("bool", ())

    def compute(self, value: Array, twin: Array) -> Array:
        return np.bool_(np.array_equal(value, twin, equal_nan=True))
