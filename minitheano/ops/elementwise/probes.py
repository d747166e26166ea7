"""Ops that return their operand unchanged, but print it or alter the gradient that flows back.

`Print` is for debugging. `grad_clip` and `grad_scale` are for training: they make `grad` give, on
purpose, something other than the true derivative. Code that needs the true derivative, such as
forward mode, turns them off by setting the flag `untampered`.
"""

from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any

import numpy as np

from minitheano.graph.arithmetic import eq, switch
from minitheano.graph.extents import axes_of
from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients, Layout, Op, Refer
from minitheano.graph.types import Array, Operand
from minitheano.graph.variables import Variable
from minitheano.ops.elementwise.arithmetic import mul
from minitheano.ops.elementwise.identities import Identity, untampered
from minitheano.ops.elementwise.logic import clip, isnan
from minitheano.ops.kernels import with_parameters
from minitheano.ops.traits import FIRST_INPUT, Traits


@with_parameters
class GradClip(Identity):
    """The op behind `grad_clip`."""

    low: float
    high: float

    name = "grad_clip"

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        return g if untampered.get() else clip(g, self.low, self.high)


@with_parameters
class GradScale(Identity):
    """The op behind `grad_scale`. The gradient is multiplied by `factor` and by any more inputs."""

    factor: float

    name = "grad_scale"

    def grad(self, g: Variable, out: Variable, x: Variable, *factors: Variable) -> Gradients:
        return [g if untampered.get() else mul(g, self.factor, *factors), *[None] * len(factors)]


@with_parameters
class PartlyRead(Identity):
    """Guards the operand of a log of a whole array, when a loop reads only part of the result.

    An entry that the loop never reads has the adjoint 0. If the log is infinite at that entry,
    because the entry equals `pole`, the rule of the log gives it the share 0 / 0, which is NaN.
    This op's rule turns that NaN back into 0. Forward mode never looks at such an entry, so it
    needs no guard.
    """

    pole: int

    name = "partly_read"

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        return g if untampered.get() else switch(eq(x, self.pole) & isnan(g), 0, g)


def grad_clip(x: Operand, lower_bound: float, upper_bound: float) -> Variable:
    """`x`, with each entry of the gradient that flows back through it kept within the bounds.

    >>> x = T.dscalar("x")
    >>> T.grad(5 * theano.gradient.grad_clip(x, -1, 1) * x, x).eval({x: 2})  # 1 + 5 * 2
    array(11.)
    """
    if not float(lower_bound) <= float(upper_bound):
        raise ValueError(f"The lower bound {lower_bound} is above the upper one, {upper_bound}.")
    return GradClip(float(lower_bound), float(upper_bound))(x)


def grad_scale(x: Operand, multiplier: Operand) -> Variable:
    """`x`, with the gradient that flows back through it multiplied.

    >>> x = T.dscalar("x")
    >>> T.grad(theano.gradient.grad_scale(x, 10) ** 2, x).eval({x: 3})
    array(60.)
    """
    if isinstance(multiplier, Real):
        return GradScale(float(multiplier))(x)
    return GradScale(1.0)(x, multiplier)


def print_attributes(x: Array, message: str, attrs: Sequence[str]) -> Array:
    for attr in attrs:
        value = getattr(np.asarray(x), attr)
        print(message, attr, "=", value() if callable(value) else value)
    return x


@with_parameters
class Print(Op, Traits):
    """`Print("message")(x)` is `x`, and prints it whenever a function computes it.

    `attrs` names what to print, such as "shape" or "mean". A `global_fn(op, value)` is called in
    place of printing.
    """

    message: str = ""
    attrs: Sequence[str] = ("__str__",)
    global_fn: Callable[[Op, Array], Any] | None = None

    name = "print"
    has_effects = True
    view_of = FIRST_INPUT
    is_elementwise = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "message", str(self.message))
        object.__setattr__(self, "attrs", tuple(map(str, self.attrs)))
        if unknown := [attr for attr in self.attrs if not hasattr(np.ndarray, attr)]:
            raise AttributeError(f"attrs is a list of an array's attributes, unlike {unknown}.")

    def infer(self, x: Variable) -> Layout:
        return Layout(x.dtype, axes_of(x))

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        return g

    def compute(self, x: Array) -> Array:
        if self.global_fn is None:
            return print_attributes(x, self.message, self.attrs)
        self.global_fn(self, np.array(x))
        return x

    def code(self, node: Apply, refer: Refer, x: str) -> str:
        if self.global_fn is None:
            printer = refer(print_attributes, "print_attributes")
            return f"{printer}({x}, {self.message!r}, {self.attrs!r})"
        return f"{refer(self.compute, self.name)}({x})"
