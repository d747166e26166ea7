"""Gradients that do not exist, and Theano's two markers for a gradient without a value.

If an op has no derivative by some operand, its rule gives that operand an `Undefined` share. This
share flows back like any other. `grad` raises an error only if the share ends up in a gradient that
the user has asked for.

The markers are variables of `NullType` and `DisconnectedType`. They are how a rule that was written
for Theano says "this gradient does not exist" and "the cost does not depend on this operand".
"""

from typing import Any, NoReturn

from minitheano.compiler.compound import ops_within
from minitheano.graph.extents import axes_of
from minitheano.graph.gradient import adjoint_dtype
from minitheano.graph.op import Gradients, Layout, Op
from minitheano.graph.traverse import topological_order
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.messages.errors import NullTypeGradError
from minitheano.ops.elementwise.identities import Identity
from minitheano.ops.kernels import with_parameters
from minitheano.ops.traits import FIRST_INPUT, Traits, value_inputs


class _NoValue:
    """The type of a variable that is only a marker, and cannot be computed with."""

    def __call__(self, name: str | None = None) -> Variable:
        return Variable(self, name)  # type: ignore[arg-type]

    def __repr__(self) -> str:
        return type(self).__name__

    def _refuse(self) -> NoReturn:
        raise TypeError(f"A gradient of {self} has no value to compute with.")

    dtype = ndim = shape = broadcastable = is_float = is_integer = property(_refuse)


class DisconnectedType(_NoValue):
    """`DisconnectedType()()` marks the gradient by a variable that the cost does not depend on."""


class NullType(_NoValue):
    """`NullType(reason)()` marks a gradient that does not exist."""

    def __init__(self, why_null: str = "(no explanation given)") -> None:
        self.why_null = why_null


def grad_undefined(op: Any, x_pos: int, x: Variable, comment: str = "") -> Variable:
    """What a rule returns for its operand `x`, if mathematics defines no derivative by it."""
    return NullType(f"The gradient of {op} by its input {x_pos} ({x}) is undefined. {comment}")()


def grad_not_implemented(op: Any, x_pos: int, x: Variable, comment: str = "") -> Variable:
    """What a rule returns for its operand `x`, if nobody has written the derivative by it."""
    reason = f"The gradient of {op} by its input {x_pos} ({x}) is not implemented. {comment}"
    return NullType(reason)()


@with_parameters
class Undefined(Op, Traits):
    """A share that has its operand's shape, but no value."""

    reason: str

    name = "undefined"
    shape_only = FIRST_INPUT

    def infer(self, x: Variable) -> Layout:  # type: ignore[override]
        return Layout(adjoint_dtype(x), axes_of(x))

    def compute(self, x: Array) -> Array:
        raise NullTypeGradError(self.reason)


class UndefinedGrad(Identity):
    """The value of `x`. Asking for a gradient through it is an error."""

    name = "undefined_grad"

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:  # type: ignore[override]
        return Undefined(f"The gradient passes through undefined_grad({x}).")(x)


undefined_grad = UndefinedGrad()


def why_undefined(gradient: Variable) -> str | None:
    """Why `gradient` is undefined, or None if no `Undefined` share has gone into it."""
    nodes = topological_order([gradient], inputs_of=value_inputs)
    ops = (op for node in nodes for op in ops_within(node.op))
    return next((op.reason.strip() for op in ops if isinstance(op, Undefined)), None)
