"""Arithmetic beyond the operators: squares, reciprocals, the root in a norm, and rounding.

A rule receives the adjoint `g`, the result `out` and the operands. `flat` is the rule of a step
function, whose slope is zero.
"""

from functools import reduce

import numpy as np

from minitheano.graph.arithmetic import eq, log, plus, switch, times
from minitheano.graph.elementwise import Elementwise, cast, flat
from minitheano.graph.op import Gradients
from minitheano.graph.types import Array, Operand
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.elementwise.identities import Identity
from minitheano.ops.traits import TrustedElementwise


def reciprocal(x: Array) -> Array:
    return 1 / x  # np.reciprocal would keep integers whole


sqr = Elementwise("sqr", np.square, lambda g, out, x: g * 2 * x)
inv = TrustedElementwise("inv", reciprocal, lambda g, out, x: -g * out * out)


def add(first: Operand, *rest: Operand) -> Variable:
    """The sum of any number of operands.

    >>> T.add(1, 2, 3).eval().item()
    6
    """
    return as_variable(reduce(plus, rest, first))


def mul(first: Operand, *rest: Operand) -> Variable:
    """The product of any number of operands.

    >>> T.mul(2, 3, 4).eval().item()
    24
    """
    return as_variable(reduce(times, rest, first))


def nth_root(total: Array, degree: Array) -> Array:
    return total ** (1 / degree)


class NormSlope(Identity):
    """Returns `slope`, the first derivative of a norm. This op affects only second derivatives.

    A norm is the root of a `total`, such as a sum of squares. Like |x|, it has a corner where that
    total is 0, and its slope there is 0 only by convention. Differentiating that 0 would give a
    second derivative of 0 even for exp(-norm**2 / 2), which does curve there. So at that point this
    op's rule gives NaN, meaning "unknown".
    """

    name = "norm_slope"

    def grad(self, g: Variable, out: Variable, slope: Variable, total: Variable) -> Gradients:
        return g, switch(eq(total, 0), g * np.nan, 0)


def _root_rule(g: Variable, out: Variable, total: Variable, degree: Variable) -> Gradients:
    """The rule of total ** (1 / degree). A norm has a corner at 0, and gets the slope 0 there."""
    is_zero = eq(total, 0)
    by_degree = -g * out * log(switch(is_zero, 1, total)) / degree**2
    return NormSlope()(switch(is_zero, 0, g * out / (degree * total)), total), by_degree


root = TrustedElementwise("root", nth_root, _root_rule)  # the last step of a norm


def _round_half_away(x: Array) -> Array:
    whole = np.trunc(x)
    return np.where(np.abs(x - whole) >= 0.5, whole + np.sign(x), whole)


floor = Elementwise("floor", np.floor, flat)
ceil = Elementwise("ceil", np.ceil, flat)
trunc = Elementwise("trunc", np.trunc, flat)
round_half_to_even = Elementwise("round_half_to_even", np.rint, flat)
round_half_away_from_zero = TrustedElementwise("round_half_away_from_zero", _round_half_away, flat)


def round(a: Operand, mode: str | None = None) -> Variable:
    """The nearest whole number.

    A tie such as 2.5 goes to the even neighbour, unless `mode` is "half_away_from_zero".

    >>> T.round([0.5, 1.5, 1.7]).eval()
    array([0., 2., 2.])
    """
    if mode in (None, "half_to_even"):
        return round_half_to_even(a)
    if mode == "half_away_from_zero":
        return round_half_away_from_zero(a)
    raise ValueError(f"round's mode is 'half_to_even' or 'half_away_from_zero', not {mode!r}.")


def iround(a: Operand, mode: str | None = None) -> Variable:
    """As `round`, but the result is an int64.

    >>> T.iround([0.4, 1.7]).eval()
    array([0, 2])
    """
    return cast(round(a, mode), "int64")
