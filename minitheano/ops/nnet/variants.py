"""Rarer ways to convolve, pool and enlarge images, each built from the usual ones."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from minitheano.graph.arithmetic import maximum, switch
from minitheano.graph.elementwise import cast
from minitheano.graph.types import Operand
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.elementwise.dtypes import promote
from minitheano.ops.elementwise.logic import clip, minimum
from minitheano.ops.nnet import convolution_calls as calls
from minitheano.ops.nnet.convolution import border_widths
from minitheano.ops.nnet.pooling import SpreadToMaxima
from minitheano.ops.nnet.pooling_calls import pool_2d, pool_last_axes
from minitheano.ops.nnet.windows import one_per_axis
from minitheano.ops.shapes.broadcasting import lengths_of
from minitheano.ops.shapes.creation import arange, zeros
from minitheano.ops.shapes.filling import ones_like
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
    """The gradient of `conv3d` by its volumes, of whose shape the last three lengths are needed.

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
    """The gradient of `conv3d` by its filters, of whose shape the last three lengths are needed.

    >>> x = np.ones((1, 1, 1, 1, 2))
    >>> T.nnet.abstract_conv.conv3d_grad_wrt_weights(x, x, (1, 1, 1, 1, 1)).eval().ravel()
    array([2.])
    """
    options = border_mode, subsample, filter_flip, filter_dilation, num_groups
    transposed = calls.AbstractConv3d_gradWeights(input_shape, None, *options)
    return transposed(input, output_grad, filter_shape[-3:])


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
    """Filter each channel alone, as `conv3d` does, and then mix the channels.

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
    """Enlarge (batch, channels, rows, columns) by `ratio`, along straight lines between pixels.

    `frac_ratio` is (numerator, denominator), or one such pair for each axis. The other arguments
    tuned Theano's convolutions, and do not change the result.

    >>> T.nnet.abstract_conv.bilinear_upsampling([[[[0.0, 4.0]]]], 2).eval()[0, 0, 0]
    array([0., 2., 4., 4.])
    """
    (x,) = promote([input], to_float=True)
    if x.ndim != 4:
        raise TypeError(f"Images are (batch, channels, rows, columns), not {x.type}.")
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


@dataclass(frozen=True)
class Pool:
    """Called on (x, ws, stride, pad), it pools the last `ndim` axes as `pool_2d` does two.

    >>> T.signal.pool.Pool(mode="sum", ndim=1)([1, 2, 3], (2,)).eval()
    array([3, 3])
    """

    ignore_border: bool = False
    mode: str = "max"
    ndim: int = 2
    openmp: Any = None

    def __call__(self, x: Operand, ws: Any, stride: Any = None, pad: Any = None) -> Variable:
        mode = "max" if self.mode == "max_deterministic" else self.mode
        return pool_last_axes(
            self.ndim, x, ws, self.ignore_border, stride, pad, mode, None, None, None
        )

    @staticmethod
    def out_shape(
        imgshape: Any,
        ws: Any = None,
        ignore_border: bool = False,
        stride: Any = None,
        pad: Any = None,
        ndim: int = 2,
        ds: Any = None,
        st: Any = None,
        padding: Any = None,
    ) -> list[Any]:
        """The shape of the result. A length may be a number or a variable."""
        ws, shape = ws or ds, list(imgshape)
        windows = zip(ws, stride or st or ws, pad or padding or [0] * ndim, strict=True)
        for axis, window in enumerate(windows, -int(ndim)):
            size, step, width = map(widened, window)
            n = widened(shape[axis]) + 2 * width
            larger, smaller = (maximum, minimum) if isinstance(n, Variable) else (max, min)
            if ignore_border:
                shape[axis] = larger((n - size) // step + 1, 0)
            else:
                shape[axis] = (smaller(larger(n - size, 0) + step, n) - 1) // step + 1
        return shape


def max_pool_2d_same_size(input: Operand, patch_size: Any) -> Variable:
    """`input`, with 0 in place of all but the largest entry of each whole patch.

    >>> T.signal.pool.max_pool_2d_same_size([[1.0, 3.0, 4.0, 2.0]], (1, 2)).eval()
    array([[0., 3., 4., 0.]])
    """
    x, size = as_variable(input), one_per_axis(patch_size, 2, "patch_size")
    one_each = ones_like(pool_2d(x, size, ignore_border=True), "float32")
    is_largest = SpreadToMaxima(size, size, (0, 0), True)(x, one_each) > 0
    return switch(is_largest, x, cast(0, x.dtype))
