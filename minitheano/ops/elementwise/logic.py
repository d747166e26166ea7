"""Tests on each entry (`isnan`, `isinf`, `isclose`), `xor`, and `minimum` and `clip`.

The last two choose one of their operands for each entry, and the chosen operand gets the gradient.
"""

import numpy as np

from minitheano.graph.arithmetic import eq, maximum, switch
from minitheano.graph.elementwise import Elementwise, flat
from minitheano.graph.op import Gradients
from minitheano.graph.types import Array, Operand
from minitheano.graph.variables import Variable
from minitheano.ops.elementwise.dtypes import promote
from minitheano.ops.traits import TrustedElementwise

isnan = Elementwise("isnan", np.isnan, flat)
isinf = Elementwise("isinf", np.isinf, flat)

xor = Elementwise("xor", np.bitwise_xor, flat, "^")


def _to_the_chosen(first_chosen: Variable, g: Variable) -> tuple[Variable, Variable]:
    """Split `g` between two operands: each entry goes to the one that was chosen."""
    return switch(first_chosen, g, 0), switch(first_chosen, 0, g)


# In a tie the first operand is the chosen one, as for `maximum`.
# The rule of `maximum` serves here too: the adjoint goes to the operand that equals the result.
minimum = Elementwise("minimum", np.minimum, maximum.grad)


def _clip(x: Array, low: Array, high: Array) -> Array:
    return np.where(x < low, low, np.minimum(x, high))


def _clip_rule(g: Variable, out: Variable, x: Variable, low: Variable, high: Variable) -> Gradients:
    to_low, rest = _to_the_chosen(x < low, g)
    to_high, to_x = _to_the_chosen(x > high, rest)
    return to_x, to_low, to_high


clip = TrustedElementwise("clip", _clip, _clip_rule)


def isclose(
    a: Operand, b: Operand, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Variable:
    """Whether |a - b| <= atol + rtol * |b|, for each entry.

    >>> T.isclose([1.000001, 1.1], 1.0).eval().tolist()
    [True, False]
    """
    a, b = promote([a, b], to_float=True)
    close = eq(a, b) | ((abs(a - b) <= atol + rtol * abs(b)) & ~isinf(b))
    return close | (isnan(a) & isnan(b)) if equal_nan else close
