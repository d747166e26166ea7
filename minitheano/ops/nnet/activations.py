"""Activation functions, such as `sigmoid` and `softmax`, and the cross-entropy losses.

The losses are written as in a textbook, with `log(p)`, which is infinite if p rounds to 0. They
stay finite because `compiler/rewrites/stability.py` replaces them by safe forms, just as it does
when a user writes the formula out.
"""

import math
from abc import ABC
from collections.abc import Iterable
from typing import Any

import numpy as np

from minitheano.graph import probabilities
from minitheano.graph.arithmetic import exp, log, sgn, switch, tanh, times
from minitheano.graph.elementwise import Elementwise, is_python_number
from minitheano.graph.extents import Extent, axes_of
from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients, Layout, Op, Refer
from minitheano.graph.shapes import fill
from minitheano.graph.types import Array, Operand
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.elementwise.dtypes import as_float, promote
from minitheano.ops.elementwise.functions import expm1
from minitheano.ops.elementwise.identities import as_labels
from minitheano.ops.elementwise.logic import clip
from minitheano.ops.elementwise.special import erfc
from minitheano.ops.kernels import KernelOp, with_parameters
from minitheano.ops.reductions.statistics import normalise_axes
from minitheano.ops.shapes.broadcasting import Length
from minitheano.ops.shapes.creation import arange
from minitheano.ops.shapes.reshaping import padded_to, shape_padright
from minitheano.ops.traits import FIRST_INPUT, Traits, TrustedElementwise


def logistic(x: Array) -> Array:
    """1 / (1 + exp(-x)). Written so, NumPy has to convert one float, and not two ints."""
    return np.reciprocal(1.0 + np.exp(-x))


def log_one_plus_exp(x: Array) -> Array:
    """log(1 + exp(x)), arranged so that exp gets no positive number, and so cannot overflow."""
    # On a small array, one slow call of NumPy beats the six quick calls below.
    if x.size < 200:
        return np.logaddexp(0.0, x)
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


def positive_part(x: Array) -> Array:
    return np.maximum(x, 0.0)


sigmoid = TrustedElementwise("sigmoid", logistic, lambda g, out, x: g * out * (1 - out))
softplus = TrustedElementwise("softplus", log_one_plus_exp, lambda g, out, x: g * sigmoid(x))


def difference(x: Array, y: Array) -> Array:
    """x - y, but 0 for two equal infinities, where subtracting would give NaN."""
    return np.where(x == y, 0, x - y)


gap = TrustedElementwise("gap", difference, lambda g, out, x, y: (g, -g))
# The slope by x is exp(x) / (exp(x) + exp(y)), which is sigmoid(x - y).
logaddexp = Elementwise(
    "logaddexp", np.logaddexp, lambda g, out, x, y: (g * sigmoid(gap(x, y)), g * sigmoid(gap(y, x)))
)

# The slope is 0, 0.5 and 1 for negative, zero and positive x.
rectify = TrustedElementwise("relu", positive_part, lambda g, out, x: g * ((sgn(x) + 1) * 0.5))


def relu(x: Operand, alpha: Operand = 0) -> Variable:
    """x where it is positive, and alpha * x elsewhere. As in Theano, a NumPy array gives an array.

    >>> T.nnet.relu([-1.0, 2.0]).eval()
    array([0., 2.])
    """
    if isinstance(x, np.ndarray | np.generic) and not isinstance(alpha, Variable):
        return 1.0 * np.maximum(x, 0) + alpha * np.minimum(x, 0)
    if is_python_number(alpha) and alpha == 0:
        return rectify(x)
    x = as_float(x)
    return rectify(x) - rectify(-x) * alpha


def elu(x: Operand, alpha: Operand = 1) -> Variable:
    """x where it is positive, and alpha * (exp(x) - 1) elsewhere.

    >>> T.nnet.elu(np.log(0.5)).eval()
    array(-0.5)
    """
    return switch(as_variable(x) > 0, x, expm1(x) * alpha)


def selu(x: Operand) -> Variable:
    """The scaled `elu` of Klambauer et al. (2017), which keeps a mean of 0 and a variance of 1.

    >>> T.nnet.selu(1.0).eval().round(4).item()
    1.0507
    """
    return 1.0507009873554805 * elu(x, 1.6732632423543772)


def ultra_fast_sigmoid(x: Operand) -> Variable:
    """Theano's sigmoid without exp: (1 + tanh(x / 2)) / 2, with three simple pieces for the tanh.

    >>> T.nnet.ultra_fast_sigmoid(2.0).eval()
    array(0.875)
    """
    x = as_float(x)
    t = switch(x < 0, -x, x) / 2
    far = switch(t < 3, 0.935409070603099 + 0.0458812946797165 * (t - 1.7), 0.99505475368673)
    height = switch(t >= 1.7, far, 1.5 * t / (1 + t))
    return (1 + switch(x < 0, -height, height)) / 2


def gelu(x: Operand, approximate: bool = False) -> Variable:
    """x times the chance that a standard normal variable is below x: a smooth relu.

    With `approximate`, a tanh stands in for that chance. That form is quicker, and is the default
    in JAX.

    >>> print(T.nnet.gelu(1.0).eval().round(4))
    0.8413
    """
    if approximate not in (False, True):
        raise TypeError(f"approximate is True or False, not {approximate!r}.")
    x = as_float(x)
    if approximate:
        return x * (0.5 + 0.5 * tanh(math.sqrt(2 / math.pi) * x * (1 + 0.044715 * x**2)))
    return x * (0.5 * erfc(x * -math.sqrt(0.5)))


def silu(x: Operand) -> Variable:
    """x * sigmoid(x), which is also called swish.

    >>> (T.nnet.silu(np.log(3)) / np.log(3)).eval()
    array(0.75)
    """
    x = as_float(x)
    return x * sigmoid(x)


def hard_sigmoid(x: Operand) -> Variable:
    """A sigmoid made of straight lines: 0.2 * x + 0.5, clipped to lie between 0 and 1.

    >>> T.nnet.hard_sigmoid([-9.0, 1.0, 9.0]).eval()
    array([0. , 0.7, 1. ])
    """
    return clip(as_variable(x) * 0.2 + 0.5, 0, 1)


def softsign(x: Operand) -> Variable:
    """x / (1 + |x|), which is shaped like tanh but flattens more slowly.

    >>> T.nnet.softsign(3.0).eval()
    array(0.75)
    """
    z = as_float(x)
    return z / (1 + abs(z))


def log_probabilities(z: Array, axis: Any) -> Array:
    """log(softmax(z)) = z - log(sum(exp(z))). Subtracting the maximum first prevents overflow."""
    # A shortcut for one short row, where the time depends on the number of NumPy calls. It is taken
    # only if `total` is small, because subtracting a large total would lose digits.
    is_one_row = axis == 1 and 0 < z.size == z.shape[1] < 50
    if is_one_row and abs(total := np.logaddexp.reduce(z, None)) < 30:
        return z - total
    if z.size > 500 and z.shape[-1] < 32:
        z = np.asfortranarray(z)  # NumPy is slow along many short rows, and quick down columns
    z = z - np.maximum.reduce(z, axis, keepdims=True, initial=-np.inf)
    z -= np.log(np.add.reduce(np.exp(z), axis, keepdims=True))
    return z


@with_parameters
class LogSoftmax(Op, Traits):
    """log(softmax(z)) over `axes`, as one op that stays finite where a probability rounds to 0."""

    axes: tuple[int, ...]

    name = "logsoftmax"
    never_fails = True

    def infer(self, z: Variable) -> Layout:
        return Layout(z.dtype, axes_of(z))

    def compute(self, z: Array) -> Array:
        return log_probabilities(z, self.axes)

    def code(self, node: Apply, refer: Refer, z: str) -> str:
        axis = self.axes[0] if len(self.axes) == 1 else self.axes
        return f"{refer(log_probabilities, self.name)}({z}, axis={axis})"

    def notation(self, z: str) -> str:
        return f"{self.name}({z})" if self.axes == (1,) else f"{self.name}({z}, axis={self.axes})"

    def grad(self, g: Variable, log_p: Variable, z: Variable) -> Gradients:
        """d log_p[i] / dz[j] = (i == j) - p[j]."""
        return g - exp(log_p) * g.sum(self.axes, keepdims=True)


def logs_to_weigh(logs: Array, weights: Array) -> Array:
    """`logs`, with 0 in place of each -infinity whose weight is 0."""
    entries = logs.ravel("K")
    is_finite = not entries.size or entries[entries.argmin()] > -np.inf  # argmin is the quickest
    return logs if is_finite else np.where((weights == 0) & (logs == -np.inf), 0, logs)


class LogsToWeigh(KernelOp):
    """Prepares `logs` to be multiplied by `weights`, as in a cross-entropy.

    A term with weight 0 should add nothing, but 0 * -infinity is NaN. So wherever the weight is 0
    and the log is -infinity, this op replaces the log by 0.
    """

    name = "logs_to_weigh"
    kernel = logs_to_weigh
    never_fails = True
    view_of = FIRST_INPUT

    def equal_lengths(self, logs: Variable, weights: Variable) -> Iterable[tuple[Extent, Extent]]:
        return times.equal_lengths(logs, weights)

    def grad(self, g: Variable, out: Variable, logs: Variable, weights: Variable) -> Gradients:
        return g, None


def softmax(c: Operand, axis: Any = ...) -> Variable:
    """exp(c) / sum(exp(c)), where the sum is along an axis, a list of axes, or for None all axes.

    Without `axis` it works as in Theano: the sum is along the last axis, and a vector becomes a
    matrix of one row.

    >>> T.nnet.softmax(np.log([[1, 3]])).eval()
    array([[0.25, 0.75]])
    """
    if axis is ...:
        return probabilities.softmax(_as_rows(c, "softmax"))
    z = as_float(c)
    return probabilities.Softmax(normalise_axes(axis, z))(z)


class Softmax(ABC):  # noqa: B024
    """Theano's class for `softmax`. It exists for calls, and for `isinstance` tests such as this:

    >>> p = T.nnet.Softmax()(T.matrix())
    >>> isinstance(p.owner.op, T.nnet.Softmax)
    True
    """

    __call__ = staticmethod(softmax)


Softmax.register(probabilities.Softmax)


def logsoftmax(c: Operand) -> Variable:
    """log(softmax(c)), computed so that it stays finite where a probability rounds to zero.

    >>> T.nnet.logsoftmax([[0.0, 1000.0]]).eval().tolist()
    [[-1000.0, 0.0]]
    """
    return log_softmax(_as_rows(c, "logsoftmax"))


def log_softmax(x: Operand, axis: Any = -1) -> Variable:
    """log(softmax(x, axis)). Unlike Theano's `logsoftmax`, it leaves a vector a vector.

    >>> T.nnet.log_softmax([0.0, 1000.0]).eval().tolist()
    [-1000.0, 0.0]
    """
    z = as_float(x)
    return LogSoftmax(normalise_axes(axis, z))(z)


def _as_rows(scores: Operand, function: str) -> Variable:
    z = as_float(scores)
    if z.ndim == 0:
        raise ValueError(f"{function} needs a vector or a matrix, but {z} is a scalar.")
    return padded_to(z, 2)


def binary_crossentropy(output: Operand, target: Operand) -> Variable:
    """-(y log(p) + (1 - y) log(1 - p)), for probabilities p = `output` and y = `target`.

    >>> T.nnet.binary_crossentropy(np.exp(-2), 1).eval()
    array(2.)
    """
    p, y = promote([output, target], to_float=True)
    return -(y * log(p) + (1 - y) * log(1 - p))


def categorical_crossentropy(coding_dist: Operand, true_dist: Operand) -> Variable:
    """The loss -sum(target * log(p)), for each row p of the probabilities `coding_dist`.

    `true_dist` holds the target for each row: either a row of probabilities, or a class number.
    The rows lie along the last axis, and there may be any number of axes before it.

    >>> T.nnet.categorical_crossentropy([[1 / np.e, 1 - 1 / np.e]], T.constant([0])).eval()
    array([1.])
    """
    p, target = as_variable(coding_dist), as_variable(true_dist)
    if target.ndim == p.ndim:
        return -(target * log(p)).sum(axis=-1)
    if target.ndim != p.ndim - 1:
        raise TypeError(
            f"categorical_crossentropy needs targets shaped like {p} ({p.type}), or class "
            f"numbers with one axis fewer, but {target} is {target.type}."
        )
    rows = []  # for each axis but the last, the position of every target along that axis
    for axis in range(target.ndim):
        positions = shape_padright(arange(Length(axis)(p)), target.ndim - 1 - axis)
        rows.append(fill(target, positions))  # fill checks that each row has one target
    return -log(p[(*rows, as_labels(target))])
