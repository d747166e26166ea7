"""Ops that pass a value through unchanged, and only check it or change its gradient."""

from contextvars import ContextVar

from minitheano.graph.elementwise import cast
from minitheano.graph.extents import axes_of
from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients, Layout, Op, Refer
from minitheano.graph.types import Array, Operand
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.kernels import KernelOp
from minitheano.ops.traits import FIRST_INPUT, Traits


class Identity(Op, Traits):
    """The value of the first operand. Any others are there for the gradient's sake."""

    name = "identity"
    never_fails = True
    view_of = FIRST_INPUT
    is_elementwise = True

    def __call__(self, x: Operand, *others: Operand) -> Variable:
        return super().__call__(*map(as_variable, (x, *others)))

    def infer(self, x: Variable, *others: Variable) -> Layout:
        return Layout(x.dtype, axes_of(x))

    def compute(self, x: Array, *others: Array) -> Array:
        return x

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        return g

    def code(self, node: Apply, refer: Refer, x: str, *others: str) -> str:
        return x


class ZeroGrad(Identity):
    """The cost depends on `x`, but with a gradient of zero.

    >>> x = T.dscalar("x")
    >>> T.grad(x * theano.gradient.zero_grad(x), x).eval({x: 3})
    array(3.)
    """

    name = "zero_grad"

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        return [None]


class DisconnectedGrad(ZeroGrad):
    """As far as `grad` can tell, the cost does not depend on `x` at all.

    >>> x = T.dscalar("x")
    >>> T.grad(x * theano.gradient.disconnected_grad(x), x).eval({x: 3})
    array(3.)
    """

    name = "disconnected_grad"


def checked_labels(labels: Array) -> Array:
    """On a short array, argmin is several times quicker than min."""
    if labels.size and (lowest := labels.item(labels.argmin())) < 0:
        raise ValueError(f"classes are numbered from 0, but a label is {lowest}.")
    return labels


class CheckedLabels(KernelOp, Identity):
    """Class numbers, of which none may be negative. As an index, -1 would be the last class."""

    name = "checked_labels"
    kernel = checked_labels
    never_fails = False


def as_labels(labels: Operand) -> Variable:
    """Class numbers to index with. Booleans are the classes 0 and 1, and not a mask."""
    y = as_variable(labels)
    if y.dtype == "bool":
        return cast(y, "int64")
    return CheckedLabels()(y) if y.dtype.startswith("int") else y


identity = Identity()
zero_grad = ZeroGrad()
disconnected_grad = DisconnectedGrad()

# While this is set, nothing scales, clips or truncates a gradient. Forward mode needs that: it is
# made of backward passes, but must give the true derivative.
untampered: ContextVar[bool] = ContextVar("untampered", default=False)
