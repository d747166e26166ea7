"""The arithmetic operators, and rounding."""

from functools import reduce

import numpy as np

from minitheano.graph.op import Gradients
from minitheano.graph.types import Array
from minitheano.graph.variables import Constant, Variable
from minitheano.ops.casting import cast
from minitheano.ops.elementwise import Elementwise, flat
from minitheano.ops.functions import log
from minitheano.ops.leaves import Operand, as_variable
from minitheano.ops.logic import eq, switch


def reciprocal(x: Array) -> Array:
    return 1 / x  # np.reciprocal would keep integers whole


plus = Elementwise("add", np.add, lambda g, out, x, y: (g, g), "+")
sub = Elementwise("sub", np.subtract, lambda g, out, x, y: (g, -g), "-")
times = Elementwise("mul", np.multiply, lambda g, out, x, y: (g * y, g * x), "*")
true_div = Elementwise("true_div", np.divide, lambda g, out, x, y: (g / y, -g * out / y), "/")
neg = Elementwise("neg", np.negative, lambda g, out, x: -g, "-")
sqr = Elementwise("sqr", np.square, lambda g, out, x: g * 2 * x)
inv = Elementwise("inv", reciprocal, lambda g, out, x: -g * out * out)
sgn = Elementwise("sgn", np.sign, flat)
abs_ = Elementwise("abs", np.absolute, lambda g, out, x: g * sgn(x))


def add(first: Operand, *rest: Operand) -> Variable:
    """The sum of any number of operands."""
    return as_variable(reduce(plus, rest, first))


def mul(first: Operand, *rest: Operand) -> Variable:
    """The product of any number of operands."""
    return as_variable(reduce(times, rest, first))


def _power_rule(g: Variable, out: Variable, x: Variable, p: Variable) -> Gradients:
    """d/dx = p * x ** (p - 1) and d/dp = x ** p * log(x).

    Taken literally, both can be 0 * inf at x = 0, where the limit is 0. A base of 1 in just
    those places gives that limit.
    """
    x, p = cast(x, out.dtype), cast(p, out.dtype)
    by_exponent = g * out * log(switch(eq(x, 0), 1, x))
    if isinstance(p, Constant) and p.is_literal and p.data.all():
        return g * p * x ** (p - 1), by_exponent
    base = switch(eq(x, 0) & eq(p, 0), 1, x)
    return g * p * base ** (p - 1), by_exponent


power = Elementwise("pow", np.power, _power_rule, "**", fails_on_integers=True)


def nth_root(total: Array, degree: Array) -> Array:
    return total ** (1 / degree)


def _root_rule(g: Variable, out: Variable, total: Variable, degree: Variable) -> Gradients:
    """A norm has a corner at zero, as abs does, and like abs it is given the slope 0 there."""
    is_zero = eq(total, 0)
    by_degree = -g * out * log(switch(is_zero, 1, total)) / degree**2
    return switch(is_zero, 0, g * out / (degree * total)), by_degree


root = Elementwise("root", nth_root, _root_rule)  # the last step of a norm


def _checked_division(divide: np.ufunc, x: Array, y: Array) -> Array:
    """Integers have no inf or NaN, so NumPy answers 0 for a division by zero. We raise."""
    result = divide(x, y)
    if result.dtype.kind != "f" and result.size and not y.all():
        raise ZeroDivisionError("integer division by zero")
    return result


def _floor_divide(x: Array, y: Array) -> Array:
    return _checked_division(np.floor_divide, x, y)


def _remainder(x: Array, y: Array) -> Array:
    return _checked_division(np.remainder, x, y)


int_div = Elementwise("int_div", _floor_divide, flat, "//", fails_on_integers=True)
mod = Elementwise(
    "mod",
    _remainder,
    lambda g, out, x, y: (g, -g * (x // y)),  # as x % y = x - y * (x // y)
    "%",
    fails_on_integers=True,
)


def _round_half_away(x: Array) -> Array:
    whole = np.trunc(x)
    return np.where(np.abs(x - whole) >= 0.5, whole + np.sign(x), whole)


floor = Elementwise("floor", np.floor, flat)
ceil = Elementwise("ceil", np.ceil, flat)
trunc = Elementwise("trunc", np.trunc, flat)
round_half_to_even = Elementwise("round_half_to_even", np.rint, flat)
round_half_away_from_zero = Elementwise("round_half_away_from_zero", _round_half_away, flat)


def round(a: Operand, mode: str | None = None) -> Variable:
    if mode in (None, "half_to_even"):
        return round_half_to_even(a)
    if mode == "half_away_from_zero":
        return round_half_away_from_zero(a)
    raise ValueError(f"round's mode is 'half_to_even' or 'half_away_from_zero', not {mode!r}.")


def iround(a: Operand, mode: str | None = None) -> Variable:
    return cast(round(a, mode), "int64")
