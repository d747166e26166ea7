"""The convolution op, and the two ops that compute its gradient. All three are matrix products.

A convolution slides filters over images. At each place, a filter is multiplied with the *window* of
pixels under it, and the products are summed. The results for one filter form a *feature map*.

Put each window into a column of a matrix X, and each filter into a row of a matrix W. The feature
maps are then Y = W X. As for any product, if G is the adjoint of Y, the shares are Wᵀ G for X, and
G Xᵀ for W. Each of these three products is an op, and its rule applies the other two.

Images have the axes (batch, channels, *pixels), and filters have (filters, channels, *size), for
any number of pixel axes. With `groups`, the channels and the filters are divided into that many
groups, and each group is convolved on its own. The keywords `steps` are the `border`, `stride` and
`dilation` that `Filtering` explains. `windows.py` builds X, and defines the *grid* that says where
the windows lie. Users call the functions in `convolution_calls.py`.
"""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from minitheano.graph.extents import Axis, Extent
from minitheano.graph.op import Gradients, Layout
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.ops.kernels import KernelOp, with_parameters
from minitheano.ops.nnet.windows import (
    Grid,
    Ints,
    batch_last,
    batches,
    fold,
    store_batch_first,
    unfold,
)
from minitheano.ops.shapes.broadcasting import lengths_of
from minitheano.ops.shapes.lengths import extent_of


def convolve(images: Array, filters: Array, *, flip: bool, groups: int, **steps: Any) -> Array:
    """The feature maps Y = W X."""
    grid = filter_grid(images.shape, filters.shape, groups, **steps)
    maps = np.empty((len(images), len(filters), *grid[1]), images.dtype)
    rows = in_groups(flipped(filters, flip), groups)
    for batch in image_batches(images, maps, grid):
        columns = unfold(images[batch], grid)
        columns = columns.reshape(groups, rows.shape[2], columns.shape[2])
        store_batch_first(rows @ columns, maps[batch])
    return maps


def convolve_to_images(
    maps: Array, filters: Array, *pixels: int, flip: bool, groups: int, **steps: Any
) -> Array:
    """The gradient by the images: Wᵀ G for G = `maps`, with each entry added to its pixel."""
    images = np.empty((len(maps), filters.shape[1] * groups, *pixels), maps.dtype)
    grid = filter_grid(images.shape, filters.shape, groups, maps.shape, **steps)
    transposed = in_groups(flipped(filters, flip), groups).swapaxes(1, 2)
    for batch in image_batches(images, maps, grid):
        fold(transposed @ in_groups(batch_last(maps[batch]), groups), grid, images[batch])
    return images


def convolve_to_filters(
    images: Array, maps: Array, *size: int, flip: bool, groups: int, **steps: Any
) -> Array:
    """The gradient by the filters: G Xᵀ for G = `maps`, summed over the images."""
    filters = np.zeros((maps.shape[1], images.shape[1] // groups, *size), images.dtype)
    grid = filter_grid(images.shape, filters.shape, groups, maps.shape, **steps)
    rows = in_groups(filters, groups)
    for batch in image_batches(images, maps, grid):
        columns = unfold(images[batch], grid)
        columns = columns.reshape(groups, rows.shape[2], columns.shape[2])
        rows += in_groups(batch_last(maps[batch]), groups) @ columns.swapaxes(1, 2)
    return np.ascontiguousarray(flipped(filters, flip))


def flipped(filters: Array, flip: bool) -> Array:
    return np.flip(filters, tuple(range(2, filters.ndim))) if flip else filters


def in_groups(x: Array, groups: int) -> Array:
    """Flatten each `x[k]` into a row, and divide those rows among `groups` matrices."""
    return np.ascontiguousarray(x).reshape(groups, len(x) // groups, math.prod(x.shape[1:]))


def image_batches(images: Array, maps: Array, grid: Grid) -> Iterator[slice]:
    """Slices that take a few images at a time, so that the matrix X of windows stays small.

    The sizes are chosen for speed. Copying the windows is quickest for about a dozen images or for
    a single one, and the matrix product needs a few hundred columns to be efficient.
    """
    windows = math.prod(grid[1])
    entries = max(1, windows * (images.shape[1] * math.prod(grid[0]) + maps.shape[1]))
    fitting = 2**20 // entries
    step = max(min(fitting, 16) if fitting >= 4 else 1, 512 // windows, 2**17 // entries)
    return batches(len(images), step)


def filter_grid(
    images: Ints,
    filters: Ints,
    groups: int,
    maps: Ints | None = None,
    *,
    border: Any,
    stride: Ints,
    dilation: Ints,
) -> Grid:
    """Where the filters go on the images, given the shapes of both. Checks that they fit."""
    if images[1] != filters[1] * groups or filters[0] % groups:
        raise ValueError(
            f"{filters[0]} filters of {filters[1]} channels, in {groups} groups, "
            f"do not fit images of {images[1]} channels."
        )
    counts, padding = [], []
    for axis, (pixels, size) in enumerate(zip(images[2:], filters[2:], strict=True)):
        span = (size - 1) * dilation[axis] + 1
        before, after = border_widths(border, axis, span)
        if not 0 < span <= before + pixels + after:
            raise ValueError(
                f"along axis {axis + 2}, a filter spans {span} pixels and a padded image has "
                f"{before + pixels + after}. Use smaller filters, or a border_mode that pads."
            )
        counts.append((before + pixels + after - span) // stride[axis] + 1)
        padding.append(before)
    if maps is not None and list(maps[2:]) != counts:
        raise ValueError(
            f"images of shape {images} give feature maps of size {tuple(counts)}, not {maps[2:]}."
        )
    return filters[2:], counts, stride, dilation, padding


def border_widths(border: Any, axis: int, span: Any) -> tuple[Any, Any]:
    """The padding before and after an axis, for a filter that spans this many pixels."""
    if isinstance(border, str):
        width = {"valid": 0, "half": span // 2, "full": span - 1}[border]
        return width, width
    return border[axis]


@with_parameters
class Filtering(KernelOp):
    """The parameters and helpers that the three convolution ops have in common.

    `stride` is the step from one window to the next, and `dilation` is the step between the pixels
    within a window. `maps`, `images` and `filters` each apply one of the ops, with these
    parameters.
    """

    border: str | tuple[tuple[int, int], ...]  # "valid", "half", "full", or the widths
    stride: tuple[int, ...]
    dilation: tuple[int, ...]
    flip: bool  # a true convolution flips its filters, and a correlation does not
    groups: int

    def maps(self, images: Variable, filters: Variable) -> Variable:
        return Convolve(**self.parameters)(images, filters)

    def images(self, maps: Variable, filters: Variable, like: Variable) -> Variable:
        return ConvolveToImages(**self.parameters)(maps, filters, *lengths_of(like)[2:])

    def filters(self, images: Variable, maps: Variable, like: Variable) -> Variable:
        return ConvolveToFilters(**self.parameters)(images, maps, *lengths_of(like)[2:])

    def channels(self, x: Variable) -> Extent:
        return Axis(x, 1) if self.groups == 1 else None

    def notation(self, first: str, second: str, *lengths: str) -> str:
        return f"{self.name}({first}, {second})"


class Convolve(Filtering):
    """From images and filters to feature maps."""

    name = "conv"
    kernel = convolve

    def infer(self, images: Variable, filters: Variable) -> Layout:
        counts = [None] * len(self.stride)
        return Layout(images.dtype, (Axis(images, 0), Axis(filters, 0), *counts))

    def equal_lengths(self, images: Variable, filters: Variable) -> Iterable[tuple[Extent, Extent]]:
        return [(Axis(images, 1), Axis(filters, 1))] if self.groups == 1 else []

    def grad(self, g: Variable, out: Variable, images: Variable, filters: Variable) -> Gradients:
        return self.images(g, filters, like=images), self.filters(images, g, like=filters)


class ConvolveToImages(Filtering):
    """The gradient of `Convolve` by its images. It is also known as the transposed convolution."""

    name = "conv_grad_images"
    kernel = convolve_to_images

    def infer(self, maps: Variable, filters: Variable, *pixels: Variable) -> Layout:
        return Layout(maps.dtype, (Axis(maps, 0), self.channels(filters), *map(extent_of, pixels)))

    def equal_lengths(
        self, maps: Variable, filters: Variable, *pixels: Variable
    ) -> Iterable[tuple[Extent, Extent]]:
        return [(Axis(maps, 1), Axis(filters, 0))]

    def grad(
        self, g: Variable, out: Variable, maps: Variable, filters: Variable, *pixels: Variable
    ) -> Gradients:
        return self.maps(g, filters), self.filters(g, maps, like=filters)


class ConvolveToFilters(Filtering):
    """The gradient of `Convolve` by its filters."""

    name = "conv_grad_filters"
    kernel = convolve_to_filters

    def infer(self, images: Variable, maps: Variable, *size: Variable) -> Layout:
        return Layout(images.dtype, (Axis(maps, 1), self.channels(images), *map(extent_of, size)))

    def equal_lengths(
        self, images: Variable, maps: Variable, *size: Variable
    ) -> Iterable[tuple[Extent, Extent]]:
        return [(Axis(images, 0), Axis(maps, 0))]

    def grad(
        self, g: Variable, out: Variable, images: Variable, maps: Variable, *size: Variable
    ) -> Gradients:
        return self.images(maps, g, like=images), self.maps(images, g)
