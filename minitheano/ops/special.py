"""Functions from statistics: the gamma function and its kin, and x log x."""

import math
from dataclasses import dataclass

import numpy as np

from minitheano.graph.extents import axes_of
from minitheano.graph.op import Gradients, Layout
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.ops.casting import promote
from minitheano.ops.elementwise import Elementwise
from minitheano.ops.functions import log
from minitheano.ops.kernels import KernelOp
from minitheano.ops.leaves import Operand
from minitheano.ops.logic import eq, switch


def x_log_y(x: Array, y: Array) -> Array:
    """x * log(y), which is taken as 0 where x is 0, as in an entropy."""
    return x * np.log(np.where(x == 0, 1, y))


def x_log_x(x: Array) -> Array:
    return x_log_y(x, x)


xlogy0 = Elementwise(
    "xlogy0", x_log_y, lambda g, out, x, y: (g * log(y), g * x / switch(eq(x, 0), 1, y))
)
xlogx = Elementwise("xlogx", x_log_x, lambda g, out, x: g * (1 + log(x)))


def log_gamma(x: Array) -> Array:
    """log |Γ(x)|. Python's raises at the poles, where this is infinite."""
    is_pole = (x <= 0) & (x == np.floor(x))
    values = np.vectorize(math.lgamma, otypes=["float64"])(np.where(is_pole, 1, x))
    return np.where(is_pole, np.inf, values).astype(np.result_type(x, 1.0))


def gamma_function(x: Array) -> Array:
    """Γ(x), whose sign changes at each pole."""
    sign = np.where((x < 0) & (np.floor(x) % 2 == 1), -1, 1)
    return (sign * np.exp(log_gamma(x.astype("float64")))).astype(np.result_type(x, 1.0))


gammaln = Elementwise("gammaln", log_gamma, lambda g, out, x: g * psi(x))
gamma = Elementwise("gamma", gamma_function, lambda g, out, x: g * out * psi(x))


def polygamma(x: Array, order: int) -> Array:
    """Derivative number `order + 1` of log Γ.

    Γ(x + 1) = x Γ(x) moves x up to where Stirling's series is exact to rounding, and the series
    is differentiated term by term. Far down the negative axis, the result is NaN.
    """
    z = np.where(x > -1000, x, np.nan).astype("float64")
    total = np.zeros_like(z)
    while (is_small := z < 15 + order).any():
        total += np.where(is_small, math.factorial(order) / z ** (order + 1), 0)
        z = z + is_small
    total += math.factorial(order - 1) / z**order if order else -np.log(z)
    bernoulli = {1: 1 / 2, 2: 1 / 6, 4: -1 / 30, 6: 1 / 42, 8: -1 / 30, 10: 5 / 66, 12: -691 / 2730}
    for k, number in bernoulli.items():
        total += number * math.factorial(k + order - 1) / math.factorial(k) / z ** (k + order)
    return (total if order % 2 else -total).astype(x.dtype)


@dataclass(frozen=True, eq=False, repr=False)
class Polygamma(KernelOp):
    order: int

    name = "polygamma"
    kernel = polygamma
    is_elementwise = True

    def infer(self, x: Variable) -> Layout:
        return Layout(x.dtype, axes_of(x))

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        return g * Polygamma(self.order + 1)(x)

    def can_fail(self, x: Variable) -> bool:
        return False

    def notation(self, x: str) -> str:
        return f"polygamma({self.order}, {x})" if self.order else f"psi({x})"


def psi(x: Operand) -> Variable:
    """The digamma function, the derivative of `gammaln`."""
    return Polygamma(0)(*promote([x], to_float=True))


def tri_gamma(x: Operand) -> Variable:
    return Polygamma(1)(*promote([x], to_float=True))
