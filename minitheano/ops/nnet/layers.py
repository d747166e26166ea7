"""Functions of `T.nnet` that are formulas made of other ops, so that they need no rule.

They are batch normalisation, the two-level `h_softmax`, `confusion_matrix`, and two shorthands.
"""

from typing import Any

from minitheano.graph.arithmetic import eq
from minitheano.graph.elementwise import cast
from minitheano.graph.reductions import count
from minitheano.graph.shapes import dimshuffle
from minitheano.graph.types import Operand
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.arguments import other_axes
from minitheano.ops.elementwise.dtypes import as_float
from minitheano.ops.elementwise.functions import sqrt
from minitheano.ops.elementwise.identities import as_labels
from minitheano.ops.linalg.products import batched_dot, dot
from minitheano.ops.nnet.activations import binary_crossentropy, sigmoid, softmax
from minitheano.ops.reductions.statistics import normalise_axes
from minitheano.ops.shapes.broadcasting import addbroadcast
from minitheano.ops.shapes.creation import arange
from minitheano.ops.shapes.joining import concatenate
from minitheano.ops.shapes.lengths import widened
from minitheano.ops.shapes.positions import Unique
from minitheano.ops.shapes.reshaping import reshape


def softmax_with_bias(x: Operand, b: Operand) -> Variable:
    """softmax(x + b).

    >>> T.nnet.softmax_with_bias([[1.0, 0.0]], [0.0, 1.0]).eval()
    array([[0.5, 0.5]])
    """
    return softmax(as_variable(x) + b)


def h_softmax(
    x: Operand,
    batch_size: Operand,
    n_outputs: Operand,
    n_classes: Operand,
    n_outputs_per_class: Operand,
    W1: Operand,
    b1: Operand,
    W2: Operand,
    b2: Operand,
    target: Operand = None,
) -> Variable:
    """A hierarchical softmax, which is cheaper than a plain one when there are very many outputs.

    The outputs are grouped into classes, and P(output) = P(its class) P(output | its class). The
    first factor is softmax(x W1 + b1), and the second is softmax(x W2[class] + b2[class]). If each
    row of x has a `target` output, only the probability of that output is computed.

    >>> weights = np.zeros((1, 2)), np.zeros(2), np.zeros((2, 1, 2)), np.zeros((2, 2))
    >>> T.nnet.h_softmax([[1.0]], 1, 4, 2, 2, *weights, target=[3]).eval()
    array([0.25])
    """
    of_class = softmax(dot(x, W1) + b1)
    if target is None:
        within = softmax(reshape(dot(x, W2) + b2, [-1, n_outputs_per_class]))
        joint = of_class[:, :, None] * reshape(within, [batch_size, n_classes, -1])
        return joint.flatten(2)[:, :n_outputs]
    classes, places = divmod(widened(as_labels(target)).flatten(), widened(n_outputs_per_class))
    within = softmax(batched_dot(x, as_variable(W2)[classes]) + as_variable(b2)[classes])
    rows = arange(batch_size)
    return of_class[rows, classes] * within[rows, places]


def sigmoid_binary_crossentropy(output: Operand, target: Operand) -> Variable:
    """`binary_crossentropy` of the probabilities sigmoid(output).

    >>> T.nnet.sigmoid_binary_crossentropy(-1000.0, 1).eval()
    array(1000.)
    """
    return binary_crossentropy(sigmoid(output), target)


def confusion_matrix(actual: Operand, pred: Operand) -> list[Variable]:
    """Count how often each actual class (a row) was predicted as each class (a column).

    Returns that matrix, and the classes that occur in either vector, in increasing order.

    >>> counts, classes = T.nnet.confusion_matrix([0, 0, 1], [0, 1, 1])
    >>> counts.eval().tolist()
    [[1, 1], [0, 1]]
    """
    actual, pred = as_variable(actual), as_variable(pred)
    if (actual.ndim, pred.ndim) != (1, 1):
        raise ValueError(f"confusion_matrix takes two vectors, not {actual.type} and {pred.type}.")
    classes = Unique()(concatenate([actual, pred]))
    rows, columns = (cast(eq(y[:, None], classes), "int64") for y in (actual, pred))
    return [dot(rows.T, columns), classes]


def batch_normalization(
    inputs: Operand,
    gamma: Operand,
    beta: Operand,
    mean: Operand,
    std: Operand,
    mode: str = "low_mem",
) -> Variable:
    """(inputs - mean) / std * gamma + beta.

    In Theano, `mode` traded memory for time. The result is the same for either mode.

    >>> T.nnet.bn.batch_normalization(T.constant([1.0, 5.0]), 1, 10, mean=3, std=2).eval()
    array([ 9., 11.])
    """
    x = as_float(inputs)
    return (x - mean) * (gamma / as_variable(std)) + beta


def batch_normalization_train(
    inputs: Operand,
    gamma: Operand,
    beta: Operand,
    axes: Any = "per-activation",
    epsilon: float = 1e-4,
    running_average_factor: float = 0.1,
    running_mean: Variable | None = None,
    running_var: Variable | None = None,
) -> tuple[Variable, ...]:
    """Normalise `inputs` by their own mean and variance over `axes`, then scale and shift them.

    `gamma` is the scale, and `beta` the shift. `axes` is a tuple, or "per-activation" for axis 0
    alone, or "spatial" for every axis but 1, which in a batch of images runs over the channels.

    Returns the result, the mean, and 1 / standard deviation. If `running_mean` or `running_var` is
    given, its updated value follows.
    """
    x = as_variable(inputs)
    axes = _batch_axes(axes, x)
    mean, variance = x.mean(axes, keepdims=True), x.var(axes, keepdims=True)
    scale = 1 / sqrt(variance + epsilon)
    result = (x - mean) * (_aligned(gamma, axes, x) * scale) + _aligned(beta, axes, x)

    statistics = [mean, scale]
    size = count(x, axes, variance.dtype)
    for running, current in ((running_mean, mean), (running_var, variance * size / (size - 1))):
        if running is not None:
            old = _aligned(running, axes, x)
            statistics.append(old + running_average_factor * (current - old))
    if as_variable(gamma).ndim < x.ndim:
        kept = other_axes(x, axes)
        statistics = [dimshuffle(statistic, kept) for statistic in statistics]
    return result, *statistics


def batch_normalization_test(
    inputs: Operand,
    gamma: Operand,
    beta: Operand,
    mean: Operand,
    var: Operand,
    axes: Any = "per-activation",
    epsilon: float = 1e-4,
) -> Variable:
    """(inputs - mean) / sqrt(var + epsilon) * gamma + beta, with statistics from training."""
    x = as_variable(inputs)
    gamma, beta, mean, var = (
        _aligned(p, _batch_axes(axes, x), x) for p in (gamma, beta, mean, var)
    )
    return batch_normalization(x, gamma, beta, mean, sqrt(var + epsilon))


def _batch_axes(axes: Any, x: Variable) -> tuple[int, ...]:
    named = {"per-activation": [0], "spatial": [0, *range(2, x.ndim)]}
    if isinstance(axes, str) and axes not in named:
        raise ValueError(f"axes is 'per-activation', 'spatial' or a tuple, not {axes!r}.")
    return normalise_axes(named[axes] if isinstance(axes, str) else axes, x)


def _aligned(parameter: Operand, axes: tuple[int, ...], x: Variable) -> Variable:
    """Make `parameter` broadcast against `x` along `axes`.

    The parameter may lack those axes, or have them with length 1.
    """
    parameter = as_variable(parameter)
    if parameter.ndim == x.ndim:
        return addbroadcast(parameter, *axes)
    own = iter(range(x.ndim))
    return dimshuffle(parameter, ["x" if axis in axes else next(own) for axis in range(x.ndim)])
