"""Activations and losses.

The losses are written as in a textbook, with `log(p)`. It is `rewrite/stability.py` that keeps
them finite, just as it does when the user writes them out.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from minitheano.graph.extents import axes_of
from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients, Layout, Op, Refer
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.ops.arithmetic import sgn
from minitheano.ops.casting import promote
from minitheano.ops.creation import arange
from minitheano.ops.elementwise import Elementwise
from minitheano.ops.filling import fill
from minitheano.ops.functions import exp, expm1, log
from minitheano.ops.leaves import Operand, as_variable, is_python_number
from minitheano.ops.logic import clip, switch
from minitheano.ops.reshaping import shape_padleft
from minitheano.ops.shapes import Length


def logistic(x: Array) -> Array:
    return 1 / (1 + np.exp(-x))


def log_one_plus_exp(x: Array) -> Array:
    """exp is only ever given a number below zero, so it cannot overflow."""
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


def positive_part(x: Array) -> Array:
    return np.maximum(x, 0.0)


sigmoid = Elementwise("sigmoid", logistic, lambda g, out, x: g * out * (1 - out))
softplus = Elementwise("softplus", log_one_plus_exp, lambda g, out, x: g * sigmoid(x))
# The slope is 0, 0.5 and 1 for negative, zero and positive x.
rectify = Elementwise("relu", positive_part, lambda g, out, x: g * ((sgn(x) + 1) * 0.5))


def relu(x: Operand, alpha: Operand = 0) -> Variable:
    """x where it is positive, and alpha * x elsewhere."""
    if is_python_number(alpha) and alpha == 0:
        return rectify(x)
    (x,) = promote([x], to_float=True)
    return rectify(x) - rectify(-x) * alpha


def elu(x: Operand, alpha: Operand = 1) -> Variable:
    return switch(as_variable(x) > 0, x, expm1(x) * alpha)


def hard_sigmoid(x: Operand) -> Variable:
    return clip(as_variable(x) * 0.2 + 0.5, 0, 1)


def softsign(x: Operand) -> Variable:
    z = as_variable(x)
    return z / (1 + abs(z))


def probabilities(z: Array, axis: Any) -> Array:
    """Subtracting the maximum changes no probability, and keeps exp from overflowing."""
    weights = np.exp(z - np.maximum.reduce(z, axis, keepdims=True, initial=-np.inf))
    weights /= np.add.reduce(weights, axis, keepdims=True)
    return weights


def log_probabilities(z: Array, axis: Any) -> Array:
    z = z - np.maximum.reduce(z, axis, keepdims=True, initial=-np.inf)
    z -= np.log(np.add.reduce(np.exp(z), axis, keepdims=True))
    return z


@dataclass(frozen=True, eq=False, repr=False)
class _Normalisation(Op):
    axes: tuple[int, ...]

    kernel: ClassVar[Callable[..., Array]]

    def infer(self, z: Variable) -> Layout:
        return Layout(z.dtype, axes_of(z))

    def compute(self, z: Array) -> Array:
        return self.kernel(z, self.axes)

    def code(self, node: Apply, refer: Refer, z: str) -> str:
        axis = self.axes[0] if len(self.axes) == 1 else self.axes
        return f"{refer(self.kernel, self.name)}({z}, axis={axis})"

    def can_fail(self, z: Variable) -> bool:
        return False

    def notation(self, z: str) -> str:
        return f"{self.name}({z})" if self.axes == (1,) else f"{self.name}({z}, axis={self.axes})"


class Softmax(_Normalisation):
    name = "softmax"
    kernel = staticmethod(probabilities)

    def grad(self, g: Variable, p: Variable, z: Variable) -> Gradients:
        """dp[i] / dz[j] = p[i] * ((i == j) - p[j])."""
        return p * (g - (g * p).sum(self.axes, keepdims=True))


class LogSoftmax(_Normalisation):
    name = "logsoftmax"
    kernel = staticmethod(log_probabilities)

    def grad(self, g: Variable, log_p: Variable, z: Variable) -> Gradients:
        """d log_p[i] / dz[j] = (i == j) - p[j]."""
        return g - exp(log_p) * g.sum(self.axes, keepdims=True)


def softmax(c: Operand) -> Variable:
    """Probabilities along the last axis. As in Theano, a vector becomes a matrix of one row."""
    return _along_rows(Softmax, c)


def logsoftmax(c: Operand) -> Variable:
    return _along_rows(LogSoftmax, c)


def _along_rows(kind: type[_Normalisation], scores: Operand) -> Variable:
    (z,) = promote([scores], to_float=True)
    if z.ndim == 0:
        raise ValueError(f"{kind.name} needs a vector or a matrix, but {z} is a scalar.")
    z = shape_padleft(z, max(2 - z.ndim, 0))
    return kind((z.ndim - 1,))(z)


def binary_crossentropy(output: Operand, target: Operand) -> Variable:
    p, y = promote([output, target], to_float=True)
    return -(y * log(p) + (1 - y) * log(1 - p))


def categorical_crossentropy(coding_dist: Operand, true_dist: Operand) -> Variable:
    """One loss per row. The target is a distribution per row, or a class number per row."""
    p, target = as_variable(coding_dist), as_variable(true_dist)
    if target.ndim == p.ndim:
        return -(target * log(p)).sum(axis=-1)
    if (p.ndim, target.ndim) != (2, 1):
        raise TypeError(
            f"categorical_crossentropy needs targets shaped like {p} ({p.type}), or a vector of "
            f"class numbers for a matrix of probabilities, but {target} is {target.type}."
        )
    rows = fill(target, arange(Length(0)(p)))  # fill checks that each row has one target
    return -log(p[rows, target])
