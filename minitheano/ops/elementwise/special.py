"""Special functions from statistics: x log x, and the error, gamma and χ² functions.

SciPy computes most of them. Each is wrapped in a small named function, so that `f.source` can print
it, and so that SciPy is imported only when such an op first runs. `TrustedElementwise` is
`Elementwise` with a promise to the compiler that the function returns a new array: see
`ops/traits.py`.
"""

import math
from collections.abc import Sequence

import numpy as np

from minitheano.graph.arithmetic import eq, exp, log, switch
from minitheano.graph.extents import axes_of
from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients, Layout
from minitheano.graph.types import Array, Operand
from minitheano.graph.variables import Variable
from minitheano.ops.elementwise.dtypes import as_float
from minitheano.ops.kernels import KernelOp, with_parameters
from minitheano.ops.traits import TrustedElementwise


def x_log_y(x: Array, y: Array) -> Array:
    """x * log(y), which is taken as 0 where x is 0, as in an entropy."""
    return x * np.log(np.where(x == 0, 1, y))


def x_log_x(x: Array) -> Array:
    return x_log_y(x, x)


xlogy0 = TrustedElementwise(
    "xlogy0", x_log_y, lambda g, out, x, y: (g * log(y), g * x / switch(eq(x, 0), 1, y))
)
xlogx = TrustedElementwise("xlogx", x_log_x, lambda g, out, x: g * (1 + log(x)))


def from_scipy(name: str, *operands: Array) -> Array:
    """Call `scipy.special.<name>`, and give the result the float dtype of the last operand."""
    import scipy.special

    return getattr(scipy.special, name)(*operands).astype(np.result_type(operands[-1], 1.0))


def error_function(x: Array) -> Array:
    return from_scipy("erf", x)


def error_complement(x: Array) -> Array:
    return from_scipy("erfc", x)


def log_gamma(x: Array) -> Array:
    return from_scipy("gammaln", x)


def gamma_function(x: Array) -> Array:
    return from_scipy("gamma", x)


def polygamma(x: Array, order: int) -> Array:
    """Derivative number `order + 1` of log Γ."""
    return from_scipy("polygamma", order, x) if order else from_scipy("psi", x)


ERF_SLOPE = 2 / math.sqrt(math.pi)  # at 0
erf = TrustedElementwise("erf", error_function, lambda g, out, x: g * ERF_SLOPE * exp(-x * x))
erfc = TrustedElementwise("erfc", error_complement, lambda g, out, x: -g * ERF_SLOPE * exp(-x * x))
gammaln = TrustedElementwise("gammaln", log_gamma, lambda g, out, x: g * psi(x))
gamma = TrustedElementwise("gamma", gamma_function, lambda g, out, x: g * out * psi(x))


@with_parameters
class Polygamma(KernelOp):
    """Derivative number `order + 1` of log Γ. Its rule is simply the op of the next order."""

    order: int

    name = "polygamma"
    never_fails = True
    kernel = polygamma
    is_elementwise = True

    def infer(self, x: Variable) -> Layout:
        return Layout(np.result_type(x.dtype, 1.0).name, axes_of(x))

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        return g * Polygamma(self.order + 1)(x)

    def notation(self, x: str) -> str:
        return f"polygamma({self.order}, {x})" if self.order else f"psi({x})"


def psi(x: Operand) -> Variable:
    """The digamma function, the derivative of `gammaln`.

    >>> (T.psi(3.0) - T.psi(2.0)).eval()  # psi(x + 1) - psi(x) is 1 / x
    array(0.5)
    """
    return Polygamma(0)(as_float(x))


def tri_gamma(x: Operand) -> Variable:
    """The trigamma function, the derivative of `psi`.

    >>> (T.tri_gamma(1.0) * 6 / np.pi**2).eval()
    array(1.)
    """
    return Polygamma(1)(as_float(x))


# The inverses of the error functions, and the tails of the normal and χ² distributions.


def inverse_error(x: Array) -> Array:
    return from_scipy("erfinv", x)


def inverse_complement(x: Array) -> Array:
    return from_scipy("erfcinv", x)


def scaled_complement(x: Array) -> Array:
    return from_scipy("erfcx", x)


erfinv = TrustedElementwise("erfinv", inverse_error, lambda g, y, x: g * exp(y * y) / ERF_SLOPE)
erfcinv = TrustedElementwise(
    "erfcinv", inverse_complement, lambda g, y, x: -g * exp(y * y) / ERF_SLOPE
)
erfcx = TrustedElementwise("erfcx", scaled_complement, lambda g, y, x: g * (2 * x * y - ERF_SLOPE))


def chi_squared_tail(x: Array, k: Array) -> Array:
    return from_scipy("chdtrc", k, np.maximum(x, 0).astype(np.result_type(x, k)))


def _minus_density(g: Variable, out: Variable, x: Variable, k: Variable) -> Gradients:
    """The rule of `chi2sf`: the slope of a tail probability is minus the probability density."""
    density = exp(xlogy0(k / 2 - 1, x / 2) - x / 2 - gammaln(k / 2)) / 2
    return switch(x < 0, 0, -g * density), None


class _SlopeByFirst(TrustedElementwise):
    """An op whose derivative is implemented for its first operand only.

    Asking for the derivative by the second operand is an error. A rule that returned None for that
    operand would wrongly claim that the derivative is zero.
    """

    def pullback(
        self, node: Apply, adjoints: Sequence[Variable], wanted: Sequence[bool]
    ) -> Gradients:
        if wanted[1]:
            raise NotImplementedError(f"{self.name} has no gradient by its second operand.")
        return self.grad(adjoints[0], node.output, *node.inputs)


_tail = _SlopeByFirst("chi2sf", chi_squared_tail, _minus_density)


def chi2sf(x: Operand, k: Operand) -> Variable:
    """The chance that a χ² variable with k degrees of freedom exceeds x.

    >>> print(T.chi2sf(3.84, 1).eval().round(3))
    0.05
    """
    return _tail(x, k)
