"""The pooling functions that users call, such as `T.signal.pool.pool_2d`.

They check Theano's arguments, and apply the ops of `pooling.py`. An average is a sum divided by a
count. The ops need a window size that is known while the graph is built. If the size is a variable,
the windows are picked out by indexing instead.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from minitheano.graph.arithmetic import maximum, switch
from minitheano.graph.elementwise import cast
from minitheano.graph.types import Operand
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.arguments import check_choice, listed
from minitheano.ops.elementwise.logic import clip, minimum
from minitheano.ops.nnet.pooling import MaxPool, SpreadToMaxima, SumPool
from minitheano.ops.nnet.windows import one_per_axis
from minitheano.ops.shapes.broadcasting import lengths_of
from minitheano.ops.shapes.creation import arange, ones
from minitheano.ops.shapes.filling import ones_like
from minitheano.ops.shapes.indexing import take
from minitheano.ops.shapes.lengths import as_lengths, widened
from minitheano.ops.shapes.reshaping import shape_padright

MODES = ("max", "sum", "average_inc_pad", "average_exc_pad")


def pool_2d(
    input: Operand,
    ws: Any = None,
    ignore_border: bool | None = None,
    stride: Any = None,
    pad: Any = (0, 0),
    mode: str = "max",
    ds: Any = None,
    st: Any = None,
    padding: Any = None,
) -> Variable:
    """Shrink the last two axes, by taking the maximum, sum or average of each window of size `ws`.

    `mode` is "max", "sum", "average_inc_pad" or "average_exc_pad". The averages include or exclude
    the padding. `stride` is the step between windows, and by default is `ws`. With `ignore_border`,
    windows that stick out of the image are dropped. `ds`, `st` and `padding` are older names for
    `ws`, `stride` and `pad`.

    >>> T.signal.pool.pool_2d([[1.0, 2.0, 4.0, 3.0]], (1, 2), ignore_border=True).eval()
    array([[2., 4.]])
    """
    return _pool(2, input, ws, ignore_border, stride, pad, mode, ds, st, padding)


def pool_3d(
    input: Operand,
    ws: Any = None,
    ignore_border: bool | None = None,
    stride: Any = None,
    pad: Any = (0, 0, 0),
    mode: str = "max",
    ds: Any = None,
    st: Any = None,
    padding: Any = None,
) -> Variable:
    """As `pool_2d`, over the last three axes.

    >>> T.signal.pool.pool_3d(T.ones((4, 4, 6)), (2, 2, 2), ignore_border=True).eval().shape
    (2, 2, 3)
    """
    return _pool(3, input, ws, ignore_border, stride, pad, mode, ds, st, padding)


def _pool(
    axes: int,
    input: Operand,
    ws: Any,
    ignore_border: Any,
    stride: Any,
    pad: Any,
    mode: str,
    ds: Any,
    st: Any,
    padding: Any,
) -> Variable:
    """Pool the last `axes` axes. The further arguments are those of `pool_2d`, in its order."""
    x = as_variable(input)
    if x.ndim < axes:
        raise TypeError(f"pool_{axes}d needs at least {axes} axes, but {x} is {x.type}.")
    check_choice("mode", mode, MODES)
    if (ws is None) == (ds is None) or not (stride is None or st is None):
        raise ValueError("Give the window's size once, as ws or ds, and at most one stride.")
    if padding is not None and np.any(pad):
        raise ValueError("Give the padding once, as pad or as padding.")
    size = _window(_first_given(ws, ds), axes, "ws")
    stride = _window(_first_given(stride, st, size), axes, "stride")
    pad = one_per_axis(_first_given(padding, pad, 0), axes, "pad", least=0)
    is_fixed = all(isinstance(number, int) for number in (*size, *stride))
    if any(pad) and (not ignore_border or (is_fixed and np.greater_equal(pad, size).any())):
        raise NotImplementedError("pad needs ignore_border=True, and must be less than ws.")

    def pooled(values: Variable) -> Variable:
        if is_fixed:
            kind = MaxPool if mode == "max" else SumPool
            return kind(size, stride, pad, bool(ignore_border))(values)
        for axis, window in enumerate(zip(size, stride, pad, strict=True), values.ndim - axes):
            values = _pooled_by_indexing(values, axis, window, ignore_border, mode)
        return values

    total = pooled(x if mode == "max" or x.type.is_float else x.astype("int64"))
    if mode in ("max", "sum"):
        return total
    if ignore_border and (mode == "average_inc_pad" or not any(pad)):
        return total / cast(math.prod(size), total.dtype)
    return total / pooled(ones(lengths_of(x)[-axes:], total.dtype))


def _first_given(*candidates: Any) -> Any:
    return next(candidate for candidate in candidates if candidate is not None)


def _window(given: Any, axes: int, argument: str) -> tuple[Any, ...]:
    """A window's size or stride, as one number for each axis. The numbers may be symbolic."""
    if any(isinstance(part, Variable) for part in listed(given)):
        return tuple(as_lengths(given, axes))
    return one_per_axis(given, axes, argument)


def _pooled_by_indexing(
    x: Variable, axis: int, window: tuple[Operand, ...], ignore_border: bool, mode: str
) -> Variable:
    """Pool one axis, for windows whose size is known only when the function runs."""
    (size, stride, pad), pixels = window, lengths_of(x)[axis]
    if ignore_border:
        last_start = pixels + pad - size
    else:
        last_start = minimum(maximum(pixels - size, 0) + stride, pixels) - 1
    places = arange(-pad, last_start + 1, stride)[:, None] + arange(size)
    windows = take(x, clip(places, 0, pixels - 1), axis)  # a repeated pixel changes no maximum
    if mode == "max":
        return windows.max(axis + 1)
    is_inside = shape_padright((places >= 0) & (places < pixels), x.ndim - 1 - axis)
    return switch(is_inside, windows, 0).sum(axis + 1)


@dataclass(frozen=True)
class Pool:
    """Theano's class for pooling: `Pool(...)(x, ws)` is like `pool_2d`, over the last `ndim` axes.

    >>> T.signal.pool.Pool(mode="sum", ndim=1)([1, 2, 3], (2,)).eval()
    array([3, 3])
    """

    ignore_border: bool = False
    mode: str = "max"
    ndim: int = 2
    openmp: Any = None

    def __call__(self, x: Operand, ws: Any, stride: Any = None, pad: Any = None) -> Variable:
        mode = "max" if self.mode == "max_deterministic" else self.mode
        return _pool(self.ndim, x, ws, self.ignore_border, stride, pad, mode, None, None, None)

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
