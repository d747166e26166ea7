"""The tails of the normal and the χ² distributions, and the inverses of the error functions."""

from collections.abc import Sequence

import numpy as np

from minitheano.graph.arithmetic import exp, switch
from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients
from minitheano.graph.types import Array, Operand
from minitheano.graph.variables import Variable
from minitheano.ops.elementwise.special import ERF_SLOPE, from_scipy, gammaln, xlogy0
from minitheano.ops.traits import TrustedElementwise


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
    density = exp(xlogy0(k / 2 - 1, x / 2) - x / 2 - gammaln(k / 2)) / 2
    return switch(x < 0, 0, -g * density), None


class _SlopeByFirst(TrustedElementwise):
    """Asking for the gradient by its second operand is an error, where None would mean zero."""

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
