"""The softmax, which turns scores z into probabilities p = exp(z) / sum(exp(z))."""

from dataclasses import dataclass

import numpy as np

from .elementwise import cast
from .extents import axes_of
from .node import Apply
from .op import Gradients, Layout, Op, Refer
from .shapes import normalise_axis
from .types import Array, Operand
from .variables import Variable, as_variable


def probabilities(z: Array, axis: int | tuple[int, ...]) -> Array:
    """Subtracting the largest score changes no probability, and keeps exp from overflowing."""
    weights = np.exp(z - np.maximum.reduce(z, axis, keepdims=True, initial=-np.inf))
    weights /= np.add.reduce(weights, axis, keepdims=True)
    return weights


@dataclass(frozen=True, eq=False, repr=False)
class Softmax(Op):
    axes: tuple[int, ...]  # along which the probabilities add up to 1
    name = "softmax"

    def infer(self, z: Variable) -> Layout:
        return Layout(z.dtype, axes_of(z))

    def compute(self, z: Array) -> Array:
        return probabilities(z, self.axes)

    def grad(self, g: Variable, p: Variable, z: Variable) -> Gradients:
        """dp[i]/dz[j] is p[i] * (1 - p[j]) if i is j, and -p[i] * p[j] if not. Sum that over i."""
        return p * (g - (g * p).sum(self.axes, keepdims=True))

    def code(self, node: Apply, refer: Refer, z: str) -> str:
        axis = self.axes[0] if len(self.axes) == 1 else self.axes
        return f"{refer(probabilities, 'probabilities')}({z}, axis={axis})"


def softmax(z: Operand) -> Variable:
    """Probabilities along the last axis of `z`."""
    z = as_variable(z)
    last = normalise_axis(-1, z.ndim, z)
    return Softmax((last,))(z if z.type.is_float else cast(z, "floatX"))
