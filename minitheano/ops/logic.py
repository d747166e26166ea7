"""Comparisons, bit operations, and the ops that choose between values."""

import numpy as np

from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.ops.casting import is_mask, promote
from minitheano.ops.elementwise import Elementwise, flat
from minitheano.ops.leaves import Operand, as_variable

eq = Elementwise("eq", np.equal, flat, "==")
neq = Elementwise("neq", np.not_equal, flat, "!=")
lt = Elementwise("lt", np.less, flat, "<")
le = Elementwise("le", np.less_equal, flat, "<=")
gt = Elementwise("gt", np.greater, flat, ">")
ge = Elementwise("ge", np.greater_equal, flat, ">=")
isnan = Elementwise("isnan", np.isnan, flat)
isinf = Elementwise("isinf", np.isinf, flat)

and_ = Elementwise("and", np.bitwise_and, flat, "&")
or_ = Elementwise("or", np.bitwise_or, flat, "|")
xor = Elementwise("xor", np.bitwise_xor, flat, "^")
invert = Elementwise("invert", np.invert, flat, "~")


class _Switch(Elementwise):
    def __call__(self, condition: Operand, if_true: Operand, if_false: Operand) -> Variable:
        """Only the branches are promoted: the condition has no say in the result's dtype."""
        result = Apply(self, [as_variable(condition), *promote([if_true, if_false])]).output
        result.weak = is_mask(if_true) and is_mask(if_false)
        return result


def _to_the_chosen(first_chosen: Variable, g: Variable) -> tuple[Variable, Variable]:
    """Split `g` between two operands: each entry goes to the one that was chosen."""
    return switch(first_chosen, g, 0), switch(first_chosen, 0, g)


switch: Elementwise = _Switch(
    "switch", np.where, lambda g, out, condition, x, y: (None, *_to_the_chosen(condition, g))
)

# In a tie the first operand is the chosen one, so maximum(x, 0) has gradient 1 at 0.
maximum = Elementwise("maximum", np.maximum, lambda g, out, x, y: _to_the_chosen(eq(out, x), g))
minimum = Elementwise("minimum", np.minimum, lambda g, out, x, y: _to_the_chosen(eq(out, x), g))


def _clip(x: Array, low: Array, high: Array) -> Array:
    return np.where(x < low, low, np.minimum(x, high))


def _clip_rule(g: Variable, out: Variable, x: Variable, low: Variable, high: Variable) -> Gradients:
    to_low, rest = _to_the_chosen(x < low, g)
    to_high, to_x = _to_the_chosen(x > high, rest)
    return to_x, to_low, to_high


clip = Elementwise("clip", _clip, _clip_rule)


def isclose(
    a: Operand, b: Operand, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Variable:
    a, b = promote([a, b], to_float=True)
    close = eq(a, b) | ((abs(a - b) <= atol + rtol * abs(b)) & ~isinf(b))
    return close | (isnan(a) & isnan(b)) if equal_nan else close
