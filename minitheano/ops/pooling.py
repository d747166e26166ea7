"""Pooling: the maximum, the sum or the mean of each window over the last axes.

A sum passes its adjoint to every pixel of the window. A maximum passes it to the pixel that won,
or shares it equally among those that tie. Either way the gradient is linear in the adjoint, and
its own gradient is the transposed map, from pixels back to windows.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from minitheano.graph.extents import axes_of
from minitheano.graph.op import Gradients, Layout
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.ops.kernels import KernelOp
from minitheano.ops.windows import (
    Grid,
    Ints,
    batch_last,
    batches,
    fold,
    store_batch_first,
    unfold,
)


def max_pool(x: Array, **layout: Any) -> Array:
    pooled, grid = empty_pooled(x, **layout)
    for part, result in plane_batches(grid, x, pooled):
        store_batch_first(contenders(part, grid).max(axis=0), result)
    return pooled


def sum_pool(x: Array, **layout: Any) -> Array:
    pooled, grid = empty_pooled(x, **layout)
    for part, result in plane_batches(grid, x, pooled):
        store_batch_first(unfold(part, grid).sum(axis=1), result)
    return pooled


def spread_to_maxima(x: Array, g: Array, **layout: Any) -> Array:
    spread, grid = np.empty(x.shape, g.dtype), pooling_grid(x.shape, **layout)
    for part, adjoint, result in plane_batches(grid, x, g, spread):
        fold(shared_by_winners(part, grid, batch_last(adjoint).reshape(-1)), grid, result)
    return spread


def read_at_maxima(x: Array, values: Array, **layout: Any) -> Array:
    pooled, grid = empty_pooled(values, **layout)
    for part, source, result in plane_batches(grid, x, values, pooled):
        store_batch_first(shared_by_winners(part, grid, unfold(source, grid)[0]).sum(0), result)
    return pooled


def spread_to_windows(x: Array, g: Array, **layout: Any) -> Array:
    spread, grid = np.empty(x.shape, g.dtype), pooling_grid(x.shape, **layout)
    for adjoint, result in plane_batches(grid, g, spread):
        row = batch_last(adjoint).reshape(-1)
        fold(np.broadcast_to(row, (math.prod(grid[0]), len(row))), grid, result)
    return spread


def contenders(planes: Array, grid: Grid) -> Array:
    """A column for each window, padded with what cannot win."""
    kind = planes.dtype.kind
    lowest = -np.inf if kind == "f" else False if kind == "b" else np.iinfo(planes.dtype).min
    return unfold(planes, grid, lowest)[0]


def shared_by_winners(planes: Array, grid: Grid, amount: Array) -> Array:
    """A column for each window: `amount` over the number of maxima at those, and 0 elsewhere."""
    columns = contenders(planes, grid)
    peaks = columns.max(axis=0)
    wins = columns == peaks
    if np.count_nonzero(wins) != len(peaks) or np.isnan(peaks).any():
        ties = wins.sum(axis=0, dtype=np.min_scalar_type(len(wins)))
        amount = amount / np.maximum(ties, 1).astype(amount.dtype)
    # A product is much the faster, but 0 * inf is not 0.
    return wins * amount if np.isfinite(amount).all() else np.where(wins, amount, 0)


def pooling_grid(shape: Ints, size: Ints, stride: Ints, pad: Ints, ignore_border: bool) -> Grid:
    counts = []
    for pixels, k, step, width in zip(shape[-len(size) :], size, stride, pad, strict=True):
        if ignore_border:  # only whole windows
            counts.append(max(0, (pixels + 2 * width - k) // step + 1))
        else:  # until the last pixel is covered, or no window starts inside the image
            counts.append(min(math.ceil(max(0, pixels - k) / step) + 1, math.ceil(pixels / step)))
    return size, counts, stride, [1] * len(size), pad


def empty_pooled(x: Array, **layout: Any) -> tuple[Array, Grid]:
    grid = pooling_grid(x.shape, **layout)
    return np.empty((*x.shape[: -len(grid[1])], *grid[1]), x.dtype), grid


def plane_batches(grid: Grid, *arrays: Array) -> Iterator[list[Array]]:
    """Matching parts of the arrays, each as a batch of images with one channel."""
    size, counts = grid[:2]
    planes = math.prod(arrays[0].shape[: -len(size)])
    stacks = [array.reshape(planes, 1, *array.shape[-len(size) :]) for array in arrays]
    for batch in batches(planes, math.prod(size) * math.prod(counts), 2**16):
        yield [stack[batch] for stack in stacks]


@dataclass(frozen=True)
class _Pooling(KernelOp):
    size: tuple[int, ...]
    stride: tuple[int, ...]
    pad: tuple[int, ...]
    ignore_border: bool

    def infer(self, *inputs: Variable) -> Layout:
        """One entry for each window."""
        x, axes = inputs[-1], len(self.size)
        return Layout(x.dtype, (*axes_of(x)[:-axes], *[None] * axes))

    def can_fail(self, *inputs: Variable) -> bool:
        return False

    def notation(self, *operands: str) -> str:
        return f"{self.name}({', '.join(operands)}, {self.size})"


@dataclass(frozen=True)
class _Spreading(_Pooling):
    def infer(self, x: Variable, g: Variable) -> Layout:
        """One entry for each pixel."""
        return Layout(g.dtype, axes_of(x))


@dataclass(frozen=True)
class MaxPool(_Pooling):
    name = "max_pool"
    kernel = max_pool

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        return SpreadToMaxima(**self.parameters)(x, g)


@dataclass(frozen=True)
class SpreadToMaxima(_Spreading):
    name = "max_pool_grad"
    kernel = spread_to_maxima

    def grad(self, g: Variable, out: Variable, x: Variable, amounts: Variable) -> Gradients:
        return None, ReadAtMaxima(**self.parameters)(x, g)


@dataclass(frozen=True)
class ReadAtMaxima(_Pooling):
    name = "read_at_maxima"
    kernel = read_at_maxima

    def grad(self, g: Variable, out: Variable, x: Variable, values: Variable) -> Gradients:
        return None, SpreadToMaxima(**self.parameters)(x, g)


@dataclass(frozen=True)
class SumPool(_Pooling):
    name = "sum_pool"
    kernel = sum_pool

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        return SpreadToWindows(**self.parameters)(x, g)


@dataclass(frozen=True)
class SpreadToWindows(_Spreading):
    name = "sum_pool_grad"
    kernel = spread_to_windows
    shape_only = frozenset({0})

    def grad(self, g: Variable, out: Variable, x: Variable, amounts: Variable) -> Gradients:
        return None, SumPool(**self.parameters)(g)
