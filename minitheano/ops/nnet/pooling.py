"""The pooling ops, which shrink an image by taking the maximum or the sum of each small window.

For the gradient, a sum passes its adjoint to every pixel of its window. A maximum passes it to the
largest pixel, or divides it equally among pixels that tie. This *spreading* is an op too, and its
own gradient goes from pixels back to windows, so derivatives of any order exist.

The first half of the file is plain NumPy. In it, `layout` holds the op's parameters, and a *plane*
is one channel of one image. `windows.py` has `unfold`, which copies each window into a column, its
reverse `fold`, and the *grid* that says where the windows lie. Users call the functions in
`pooling_calls.py`.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from minitheano.graph.extents import axes_of
from minitheano.graph.op import Gradients, Layout
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.ops.kernels import KernelOp, with_parameters
from minitheano.ops.nnet.windows import Grid, Ints, batches, fold, unfold
from minitheano.ops.traits import FIRST_INPUT


def max_pool(x: Array, **layout: Any) -> Array:
    pooled = empty_pooled(x, layout)
    for grid, part, result in blocks(layout, x, pooled):
        contenders(part, grid).max(axis=0, out=result.reshape(-1))
    return pooled


def sum_pool(x: Array, **layout: Any) -> Array:
    pooled = empty_pooled(x, layout)
    for grid, part, result in blocks(layout, x, pooled):
        unfold(part, grid)[0].sum(axis=0, out=result.reshape(-1))
    return pooled


def spread_to_maxima(x: Array, g: Array, **layout: Any) -> Array:
    """The gradient of `max_pool`: each window's entry of `g` goes to its largest pixel in `x`."""
    spread = np.empty(x.shape, g.dtype)
    for grid, part, adjoint, result in blocks(layout, x, g, spread):
        fold(shared_by_winners(part, grid, adjoint.reshape(-1)), grid, result)
    return spread


def read_at_maxima(x: Array, values: Array, **layout: Any) -> Array:
    """For each window, the entry of `values` at the place where `x` is largest."""
    pooled = empty_pooled(values, layout)
    for grid, part, source, result in blocks(layout, x, values, pooled):
        shared_by_winners(part, grid, unfold(source, grid)[0]).sum(axis=0, out=result.reshape(-1))
    return pooled


def spread_to_windows(x: Array, g: Array, **layout: Any) -> Array:
    """The gradient of `sum_pool`: the entry of `g` for each window goes to all of its pixels."""
    spread = np.empty(x.shape, g.dtype)
    for grid, result, adjoint in blocks(layout, spread, g):
        fold(np.broadcast_to(adjoint.reshape(-1), (math.prod(grid[0]), adjoint.size)), grid, result)
    return spread


def contenders(planes: Array, grid: Grid) -> Array:
    """The pixels of each window as a column. Padding is the lowest value, so it cannot win."""
    kind = planes.dtype.kind
    lowest = -np.inf if kind == "f" else False if kind == "b" else np.iinfo(planes.dtype).min
    return unfold(planes, grid, lowest)[0]


def shared_by_winners(planes: Array, grid: Grid, amount: Array) -> Array:
    """A column for each window. The window's `amount` is divided among its largest pixels."""
    columns = contenders(planes, grid)
    peaks = columns.max(axis=0)
    wins = columns == peaks
    if np.count_nonzero(wins) != len(peaks) or np.isnan(peaks).any():
        ties = wins.sum(axis=0, dtype=np.min_scalar_type(len(wins)))
        amount = amount / np.maximum(ties, 1).astype(amount.dtype)
    # Multiplying is much faster than np.where, but would turn an infinite amount into NaN for the
    # losers.
    return wins * amount if np.isfinite(amount).all() else np.where(wins, amount, 0)


def window_counts(shape: Ints, size: Ints, stride: Ints, pad: Ints, ignore_border: bool) -> Ints:
    """How many windows fit along each pooled axis."""
    counts = []
    for pixels, k, step, width in zip(shape[-len(size) :], size, stride, pad, strict=True):
        if ignore_border:  # only whole windows
            counts.append(max(0, (pixels + 2 * width - k) // step + 1))
        else:  # until the last pixel is covered, or no window starts inside the image
            counts.append(min(math.ceil(max(0, pixels - k) / step) + 1, math.ceil(pixels / step)))
    return counts


def empty_pooled(x: Array, layout: dict[str, Any]) -> Array:
    counts = window_counts(x.shape, **layout)
    return np.empty((*x.shape[: -len(counts)], *counts), x.dtype)


def blocks(layout: dict[str, Any], x: Array, *others: Array) -> Iterator[tuple[Any, ...]]:
    """Cut the arrays into blocks of a few planes. Yields a grid, and then each array's block.

    `unfold` sees a block as a single image, with one further axis that runs over the planes.
    Windows have the length 1 along that axis, so planes never mix.
    """
    counts = window_counts(x.shape, **layout)
    size, stride, pad = (1, *layout["size"]), (1, *layout["stride"]), (0, *layout["pad"])
    planes = math.prod(x.shape[: -len(counts)])
    stacks = [array.reshape(1, 1, planes, *array.shape[-len(counts) :]) for array in (x, *others)]
    entries = max(1, math.prod(size) * math.prod(counts))
    for batch in batches(planes, math.ceil(2**16 / entries)):  # so that a block stays in the cache
        parts = [stack[:, :, batch] for stack in stacks]
        yield (size, (parts[0].shape[2], *counts), stride, (1,) * len(size), pad), *parts


@with_parameters
class _Pooling(KernelOp):
    """An op that goes from pixels to windows. With `ignore_border`, only whole windows count."""

    size: tuple[int, ...]
    stride: tuple[int, ...]
    pad: tuple[int, ...]
    ignore_border: bool
    never_fails = True

    def infer(self, *inputs: Variable) -> Layout:
        """One entry for each window."""
        x, axes = inputs[-1], len(self.size)
        return Layout(x.dtype, (*axes_of(x)[:-axes], *[None] * axes))

    def notation(self, *operands: str) -> str:
        return f"{self.name}({', '.join(operands)}, {self.size})"


class _Spreading(_Pooling):
    """An op that goes from windows back to pixels."""

    def infer(self, x: Variable, g: Variable) -> Layout:
        """One entry for each pixel."""
        return Layout(g.dtype, axes_of(x))


class MaxPool(_Pooling):
    name = "max_pool"
    kernel = max_pool

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        return SpreadToMaxima(**self.parameters)(x, g)


class SpreadToMaxima(_Spreading):
    name = "max_pool_grad"
    kernel = spread_to_maxima

    def grad(self, g: Variable, out: Variable, x: Variable, amounts: Variable) -> Gradients:
        return None, ReadAtMaxima(**self.parameters)(x, g)


class ReadAtMaxima(_Pooling):
    name = "read_at_maxima"
    kernel = read_at_maxima

    def grad(self, g: Variable, out: Variable, x: Variable, values: Variable) -> Gradients:
        return None, SpreadToMaxima(**self.parameters)(x, g)


class SumPool(_Pooling):
    name = "sum_pool"
    kernel = sum_pool

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        return SpreadToWindows(**self.parameters)(x, g)


class SpreadToWindows(_Spreading):
    name = "sum_pool_grad"
    kernel = spread_to_windows
    shape_only = FIRST_INPUT

    def grad(self, g: Variable, out: Variable, x: Variable, amounts: Variable) -> Gradients:
        return None, SumPool(**self.parameters)(g)
