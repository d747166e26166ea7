"""Formulas that Theano has for the layers of a network, written with the other ops."""

import math
from typing import Any

import numpy as np

from minitheano.graph.arithmetic import eq
from minitheano.graph.elementwise import cast
from minitheano.graph.reductions import count
from minitheano.graph.shapes import dimshuffle
from minitheano.graph.types import Operand
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.elementwise.dtypes import promote
from minitheano.ops.elementwise.functions import sqrt
from minitheano.ops.leaves.constants import known_axis
from minitheano.ops.linalg.products import batched_dot, dot
from minitheano.ops.nnet.activations import binary_crossentropy, elu, sigmoid, softmax
from minitheano.ops.nnet.convolution_calls import abstract_conv2d
from minitheano.ops.reductions.sorting import unique
from minitheano.ops.reductions.statistics import normalise_axes
from minitheano.ops.shapes.broadcasting import addbroadcast, lengths_of
from minitheano.ops.shapes.joining import concatenate
from minitheano.ops.shapes.reshaping import reshape


def selu(x: Operand) -> Variable:
    """The scaled `elu` of Klambauer et al. (2017), which keeps a mean of 0 and a variance of 1.

    >>> T.nnet.selu(1.0).eval().round(4).item()
    1.0507
    """
    return 1.0507009873554805 * elu(x, 1.6732632423543772)


def softmax_with_bias(x: Operand, b: Operand) -> Variable:
    """softmax(x + b).

    >>> T.nnet.softmax_with_bias([[1.0, 0.0]], [0.0, 1.0]).eval()
    array([[0.5, 0.5]])
    """
    return softmax(as_variable(x) + b)


def sigmoid_binary_crossentropy(output: Operand, target: Operand) -> Variable:
    """`binary_crossentropy` of the probabilities sigmoid(output).

    >>> T.nnet.sigmoid_binary_crossentropy(-1000.0, 1).eval()
    array(1000.)
    """
    return binary_crossentropy(sigmoid(output), target)


def separable_conv2d(
    input: Operand,
    depthwise_filters: Operand,
    pointwise_filters: Operand,
    num_channels: int,
    input_shape: Any = None,
    depthwise_filter_shape: Any = None,
    pointwise_filter_shape: Any = None,
    border_mode: Any = "valid",
    subsample: Any = (1, 1),
    filter_flip: bool = True,
    filter_dilation: Any = (1, 1),
) -> Variable:
    """Filter each channel alone, as `conv2d` does, and then mix the channels."""
    options = border_mode, subsample, filter_flip, filter_dilation, num_channels
    maps = abstract_conv2d(input, depthwise_filters, None, None, *options)
    return abstract_conv2d(maps, pointwise_filters, filter_flip=filter_flip)


def batched_tensordot(x: Operand, y: Operand, axes: Any = 2) -> Variable:
    """`tensordot(x[k], y[k])` for each k. Axis 0 is the batch, and `axes` counts it.

    >>> T.batched_tensordot(T.ones((2, 3, 4)), T.ones((2, 3, 4)), 2).eval()
    array([12., 12.])
    """
    x, y = as_variable(x), as_variable(y)
    if isinstance(axes, int | np.integer):
        axes = range(-int(axes), 0), range(1, axes + 1)
    (left, rows), (right, columns) = _as_matrices(x, axes[0]), _as_matrices(y, axes[1])
    return reshape(batched_dot(left, right.swapaxes(1, 2)), [lengths_of(x)[0], *rows, *columns])


def _as_matrices(x: Variable, axes: Any) -> tuple[Variable, list[Variable]]:
    """A matrix for each `x[k]`, whose columns are `axes`. Also the lengths that make its rows."""
    paired = [known_axis(axis, x.ndim, x) for axis in np.atleast_1d(axes)]
    if 0 in paired:
        raise ValueError(f"Axis 0 of {x} is the batch, and cannot be summed over.")
    kept = [axis for axis in range(1, x.ndim) if axis not in paired]
    lengths = lengths_of(x)
    rows, columns = ([lengths[axis] for axis in group] for group in (kept, paired))
    moved = dimshuffle(x, [0, *kept, *paired])
    return reshape(moved, [lengths[0], math.prod(rows), math.prod(columns)]), rows


def confusion_matrix(actual: Operand, pred: Operand) -> list[Variable]:
    """The counts, with a row for each actual class and a column for each predicted one, and
    the classes that occur in either, in increasing order.

    >>> counts, classes = T.nnet.confusion_matrix([0, 0, 1], [0, 1, 1])
    >>> counts.eval().tolist()
    [[1, 1], [0, 1]]
    """
    actual, pred = as_variable(actual), as_variable(pred)
    if (actual.ndim, pred.ndim) != (1, 1):
        raise ValueError(f"confusion_matrix takes two vectors, not {actual.type} and {pred.type}.")
    classes = unique(concatenate([actual, pred]))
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
    """(inputs - mean) / std * gamma + beta. Theano's `mode` trades memory for time, and gives
    the same result either way.

    >>> T.nnet.bn.batch_normalization(T.constant([1.0, 5.0]), 1, 10, mean=3, std=2).eval()
    array([ 9., 11.])
    """
    (x,) = promote([inputs], to_float=True)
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
    """The result, the batch's mean, its inverse deviation, and any new running averages."""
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
        kept = [axis for axis in range(x.ndim) if axis not in axes]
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
    """A parameter that lacks the `axes` of `x`, or has them with length 1, made to broadcast."""
    parameter = as_variable(parameter)
    if parameter.ndim == x.ndim:
        return addbroadcast(parameter, *axes)
    own = iter(range(x.ndim))
    return dimshuffle(parameter, ["x" if axis in axes else next(own) for axis in range(x.ndim)])
