"""Theano's rarer kinds of convolution (separable, causal, 3-d gradients), and enlarging images.

None needs an op of its own. Each is built from the functions in `convolution_calls.py`, or from
indexing.
"""

import math
from typing import Any

import numpy as np

from minitheano.graph.elementwise import cast
from minitheano.graph.types import Operand
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.arguments import with_ndim
from minitheano.ops.elementwise.dtypes import as_float
from minitheano.ops.elementwise.logic import clip, minimum
from minitheano.ops.nnet import convolution_calls as calls
from minitheano.ops.nnet.convolution import border_widths
from minitheano.ops.shapes.broadcasting import lengths_of
from minitheano.ops.shapes.creation import arange, zeros
from minitheano.ops.shapes.indexing import set_subtensor, take
from minitheano.ops.shapes.lengths import widened
from minitheano.ops.shapes.reshaping import shape_padright, swapaxes


def conv3d_grad_wrt_inputs(
    output_grad: Operand,
    filters: Operand,
    input_shape: Any,
    filter_shape: Any = None,
    border_mode: Any = "valid",
    subsample: Any = (1, 1, 1),
    filter_flip: bool = True,
    filter_dilation: Any = (1, 1, 1),
    num_groups: int = 1,
) -> Variable:
    """The gradient of `conv3d` by its input. Only the last three lengths of `input_shape` are used.

    >>> x = np.ones((1, 1, 1, 1, 2))
    >>> T.nnet.abstract_conv.conv3d_grad_wrt_inputs(x, x, (1, 1, 1, 1, 3)).eval().ravel()
    array([1., 2., 1.])
    """
    options = border_mode, subsample, filter_flip, filter_dilation, num_groups
    transposed = calls.AbstractConv3d_gradInputs(None, filter_shape, *options)
    return transposed(filters, output_grad, input_shape[-3:])


def conv3d_grad_wrt_weights(
    input: Operand,
    output_grad: Operand,
    filter_shape: Any,
    input_shape: Any = None,
    border_mode: Any = "valid",
    subsample: Any = (1, 1, 1),
    filter_flip: bool = True,
    filter_dilation: Any = (1, 1, 1),
    num_groups: int = 1,
) -> Variable:
    """The gradient of `conv3d` by its filters. Of `filter_shape`, the last three lengths are used.

    >>> x = np.ones((1, 1, 1, 1, 2))
    >>> T.nnet.abstract_conv.conv3d_grad_wrt_weights(x, x, (1, 1, 1, 1, 1)).eval().ravel()
    array([2.])
    """
    options = border_mode, subsample, filter_flip, filter_dilation, num_groups
    transposed = calls.AbstractConv3d_gradWeights(input_shape, None, *options)
    return transposed(input, output_grad, filter_shape[-3:])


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
    """Convolve each channel alone with its `depthwise_filters`, and then mix the channels.

    `pointwise_filters` do the mixing, one pixel at a time. The other options are as for `conv2d`.
    """
    options = border_mode, subsample, filter_flip, filter_dilation, num_channels
    maps = calls.abstract_conv2d(input, depthwise_filters, None, None, *options)
    return calls.abstract_conv2d(maps, pointwise_filters, filter_flip=filter_flip)


def separable_conv3d(
    input: Operand,
    depthwise_filters: Operand,
    pointwise_filters: Operand,
    num_channels: int,
    input_shape: Any = None,
    depthwise_filter_shape: Any = None,
    pointwise_filter_shape: Any = None,
    border_mode: Any = "valid",
    subsample: Any = (1, 1, 1),
    filter_flip: bool = True,
    filter_dilation: Any = (1, 1, 1),
) -> Variable:
    """As `separable_conv2d`, in 3-d: convolve each channel alone, and then mix the channels.

    >>> x, each = np.ones((1, 2, 1, 1, 1)), np.full((2, 1, 1, 1, 1), 3.0)
    >>> T.nnet.abstract_conv.separable_conv3d(x, each, x, 2).eval().item()
    6.0
    """
    options = border_mode, subsample, filter_flip, filter_dilation, num_channels
    maps = calls.conv3d(input, depthwise_filters, None, None, *options)
    return calls.conv3d(maps, pointwise_filters, filter_flip=filter_flip)


def causal_conv1d(
    input: Operand,
    filters: Operand,
    filter_shape: Any,
    input_shape: Any = None,
    subsample: int = 1,
    filter_flip: bool = True,
    filter_dilation: int = 1,
    num_groups: int = 1,
    unshared: bool = False,
) -> Variable:
    """Convolve (batch, channels, time), padded at the start only, so no output sees the future.

    >>> T.nnet.abstract_conv.causal_conv1d([[[1.0, 3, 6]]], [[[1.0, -1]]], (1, 1, 2)).eval()
    array([[[1., 2., 3.]]])
    """
    x, w = as_variable(input), as_variable(filters)
    if (x.ndim, w.ndim) != (3, 3):
        raise ValueError(f"causal_conv1d takes 3-d operands, but got {x.type} and {w.type}.")
    border = (widened(filter_dilation) * (widened(filter_shape[2]) - 1), 0), 0
    options = border, (subsample, 1), filter_flip, (filter_dilation, 1), num_groups, unshared
    return calls.abstract_conv2d(x[..., None], w[..., None], None, None, *options)[..., 0]


def conv3d_time_first(
    signals: Operand,
    filters: Operand,
    signals_shape: Any = None,
    filters_shape: Any = None,
    border_mode: Any = "valid",
) -> Variable:
    """`conv3d2d.conv3d`: as `conv3d`, but on (batch, time, channels, rows, columns).

    The filters and the result have that order too. `border_mode` may name a mode for each axis.

    >>> x = np.ones((1, 3, 1, 1, 1))
    >>> T.nnet.conv3d2d.conv3d(x, x, border_mode="half").eval().ravel()
    array([2., 3., 2.])
    """
    x, w = swapaxes(signals, 1, 2), swapaxes(filters, 1, 2)
    modes = [border_mode] * 3 if isinstance(border_mode, str) else list(border_mode)
    if len(modes) != 3 or not set(modes) <= {"valid", "half", "full"}:
        raise ValueError(f"border_mode is 'valid', 'half' or 'full', or three, not {border_mode}.")
    if len(set(modes)) == 1:
        return swapaxes(calls.conv3d(x, w, border_mode=modes[0]), 1, 2)
    shape, inside = lengths_of(x), []
    for axis, mode in enumerate(modes, 2):
        pad, _ = border_widths(mode, axis, w.shape[axis])
        inside.append(slice(pad, pad + shape[axis]))
        shape[axis] += 2 * pad
    return swapaxes(calls.conv3d(set_subtensor(zeros(shape, x.dtype)[(..., *inside)], x), w), 1, 2)


def bilinear_upsampling(
    input: Operand,
    ratio: Operand = None,
    frac_ratio: Any = None,
    batch_size: Any = None,
    num_input_channels: Any = None,
    use_1D_kernel: bool = True,
) -> Variable:
    """Enlarge images (batch, channels, rows, columns) by `ratio`, interpolating linearly.

    `frac_ratio` is a ratio given as (numerator, denominator), or one such pair for each axis. The
    other arguments tuned Theano's convolutions, and do not change the result.

    >>> T.nnet.abstract_conv.bilinear_upsampling([[[[0.0, 4.0]]]], 2).eval()[0, 0, 0]
    array([0., 2., 4., 4.])
    """
    x = with_ndim(as_float(input), 4, "Images are (batch, channels, rows, columns)")
    if bool(ratio) == bool(frac_ratio):
        raise ValueError("Give either ratio or frac_ratio.")
    fractions = [(widened(ratio), 1)] * 2
    if frac_ratio:
        pairs = np.broadcast_to(frac_ratio, (2, 2)).tolist()
        fractions = [(p // math.gcd(p, q), q // math.gcd(p, q)) for p, q in pairs]
    for axis, (up, down) in enumerate(fractions, 2):
        last = x.shape[axis] - 1
        # New pixel j lies at places[j] / up, counted in old pixels.
        places = clip(arange(0, (last + 1) * up, down) - (up - 1) // 2, 0, last * up)
        before, after = (take(x, minimum(places // up + k, last), axis) for k in (0, 1))
        part = shape_padright(cast(places % up, x.dtype) / cast(up, x.dtype), 3 - axis)
        x = (1 - part) * before + part * after
    return x
