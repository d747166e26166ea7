"""Ops whose result is their operand, unchanged. They stop a gradient, or check a value."""

from contextvars import ContextVar

import numpy as np

from minitheano.graph.elementwise import cast
from minitheano.graph.op import Gradients
from minitheano.graph.types import Array, Operand
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.kernels import KernelOp, with_parameters
from minitheano.ops.traits import FIRST_INPUT, Traits
from minitheano.transforms.helpers import Marker


class Identity(Marker, Traits):
    """Returns its first operand. A subclass may take further operands, for its rule to use."""

    name = "identity"
    never_fails = True
    view_of = FIRST_INPUT
    is_elementwise = True

    def __call__(self, x: Operand, *others: Operand) -> Variable:
        return super().__call__(x, *others)


class ZeroGrad(Identity):
    """Returns `x`, but passes no gradient back to it: `grad` treats the result as a constant.

    >>> x = T.dscalar("x")
    >>> T.grad(x * theano.gradient.zero_grad(x), x).eval({x: 3})
    array(3.)
    """

    name = "zero_grad"

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        return [None]


class DisconnectedGrad(ZeroGrad):
    """As `zero_grad`, but `grad` also reports an error if the cost reaches `x` in no other way.

    >>> x = T.dscalar("x")
    >>> T.grad(x * theano.gradient.disconnected_grad(x), x).eval({x: 3})
    array(3.)
    """

    name = "disconnected_grad"


def checked_labels(labels: Array) -> Array:
    """Refuse a negative label. On a short array, argmin finds it several times quicker than min."""
    if labels.size and (lowest := labels.item(labels.argmin())) < 0:
        raise ValueError(f"classes are numbered from 0, but a label is {lowest}.")
    return labels


class CheckedLabels(KernelOp, Identity):
    """Returns its class numbers, or raises an error if any is negative.

    Without the check, a label of -1 would be taken as an index, and silently pick the last class.
    """

    name = "checked_labels"
    kernel = checked_labels
    never_fails = False


def as_labels(labels: Operand) -> Variable:
    """`labels` in a form that is safe to index with. False and True become the classes 0 and 1."""
    y = as_variable(labels)
    if y.dtype == "bool":
        return cast(y, "int64")
    return CheckedLabels()(y) if y.dtype.startswith("int") else y


def provided(length: Array, holds: Array, problem: str) -> Array:
    if not np.all(holds):  # under vmap, there is a condition for each example
        raise ValueError(problem)
    return length


@with_parameters
class Provided(KernelOp, Identity):
    """`Provided(problem)(length, condition)` is `length`, with a check when the function runs.

    If the condition is false, the op raises a ValueError whose message is `problem`.
    """

    problem: str

    name = "provided"
    kernel = provided
    never_fails = False


identity = Identity()
zero_grad = ZeroGrad()
disconnected_grad = DisconnectedGrad()

# Some ops tamper with the gradient on purpose: `grad_clip` limits it, and a loop may cut it off
# after a few steps. While this flag is True, they do not. Forward mode sets the flag, because it is
# built from backward passes, but must give the true derivative.
untampered: ContextVar[bool] = ContextVar("untampered", default=False)
