"""The operators, the comparisons and a few functions: a table of derivatives.

Each line makes an op that works entry by entry, from a name, a NumPy function and a derivative
*rule*. For out = op(x, y), the rule receives g = dcost/dout, and then out, x and y. It returns the
*share* of each operand: g times the partial derivative by that operand. That is the chain rule. For
out = x * y, dout/dx is y, so the share of x is g * y. The rule `flat` gives no shares at all.

All of these are variables, so a rule computes nothing. It adds nodes to the graph.
"""

import numpy as np

from .elementwise import Elementwise, cast, flat
from .op import Gradients
from .types import Array
from .variables import Constant, Variable

plus = Elementwise("add", np.add, lambda g, out, x, y: (g, g), "+")
sub = Elementwise("sub", np.subtract, lambda g, out, x, y: (g, -g), "-")
times = Elementwise("mul", np.multiply, lambda g, out, x, y: (g * y, g * x), "*")
true_div = Elementwise("true_div", np.divide, lambda g, out, x, y: (g / y, -g * out / y), "/")
neg = Elementwise("neg", np.negative, lambda g, out, x: -g, "-")
sgn = Elementwise("sgn", np.sign, flat)
abs_ = Elementwise("abs", np.absolute, lambda g, out, x: g * sgn(x))

exp = Elementwise("exp", np.exp, lambda g, out, x: g * out)
log = Elementwise("log", np.log, lambda g, out, x: g / x)
tanh = Elementwise("tanh", np.tanh, lambda g, out, x: g * (1 - out**2))

eq = Elementwise("eq", np.equal, flat, "==")
neq = Elementwise("neq", np.not_equal, flat, "!=")
lt = Elementwise("lt", np.less, flat, "<")
le = Elementwise("le", np.less_equal, flat, "<=")
gt = Elementwise("gt", np.greater, flat, ">")
ge = Elementwise("ge", np.greater_equal, flat, ">=")
and_ = Elementwise("and", np.bitwise_and, flat, "&")
or_ = Elementwise("or", np.bitwise_or, flat, "|")
invert = Elementwise("invert", np.invert, flat, "~")

# switch(c, x, y) is x where c holds and y elsewhere. Each entry of g goes to the one chosen.
switch: Elementwise = Elementwise(
    "switch", np.where, lambda g, out, c, x, y: (None, switch(c, g, 0), switch(c, 0, g))
)


def _maximum_rule(g: Variable, out: Variable, x: Variable, y: Variable) -> Gradients:
    """Each entry of g goes to the larger operand, or in a tie to x. So maximum(x, 0), the usual
    activation of a hidden layer, has the slope 1 at 0."""
    x_is_chosen = eq(out, x)
    return switch(x_is_chosen, g, 0), switch(x_is_chosen, 0, g)


maximum = Elementwise("maximum", np.maximum, _maximum_rule)


def _power_rule(g: Variable, out: Variable, x: Variable, p: Variable) -> Gradients:
    """For out = x ** p: dout/dx = p * x ** (p - 1), and dout/dp = out * log(x).

    At x = 0 these can come to 0 * infinity, which is NaN, where the true limit is 0. Putting 1 in
    place of x at just those entries gives that limit.
    """
    x, p = cast(x, out.dtype), cast(p, out.dtype)
    to_p = g * out * log(switch(eq(x, 0), 1, x))
    p_is_never_zero = isinstance(p, Constant) and p.is_literal and p.data.all()
    base = x if p_is_never_zero else switch(eq(x, 0) & eq(p, 0), 1, x)
    return g * p * base ** (p - 1), to_p


power = Elementwise("pow", np.power, _power_rule, "**")


def divided(divide: np.ufunc, x: Array, y: Array) -> Array:
    """Integers have no infinity, so NumPy answers 0 for a division by zero. We raise instead."""
    result = divide(x, y)
    if result.dtype.kind != "f" and result.size and not y.all():
        raise ZeroDivisionError("integer division by zero")
    return result


def quotient(x: Array, y: Array) -> Array:
    return divided(np.floor_divide, x, y)


def remainder(x: Array, y: Array) -> Array:
    return divided(np.remainder, x, y)  # which is x - y * (x // y)


int_div = Elementwise("int_div", quotient, flat, "//")
mod = Elementwise("mod", remainder, lambda g, out, x, y: (g, -g * (x // y)), "%")
