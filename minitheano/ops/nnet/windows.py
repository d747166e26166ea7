"""Sliding windows over images, in plain NumPy. Convolution and pooling are both built on them.

`unfold` copies every window into a column of a matrix, a step that is known as im2col. For the
image [a, b, c] and windows of 2 pixels, the columns are [a, b] and [b, c]. `fold` goes the other
way, as a gradient must: it adds each entry of such a matrix to the pixel that it was copied from.

Inside both functions the batch axis comes last, for speed. NumPy is quick only on long runs of
adjacent entries. A row of a window is a short run, but the same pixel of many images is a long one.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from minitheano.graph.types import Array
from minitheano.ops.leaves.constants import settled
from minitheano.ops.shapes.lengths import widened

Ints: TypeAlias = Sequence[int]  # one for each axis of an image
# A *grid* says where the windows lie. It has five entries: the size of a window, the number of
# windows, the stride (the step between windows), the dilation (the step between the pixels of a
# window), and the width of the padding before the first pixel.
Grid: TypeAlias = tuple[Ints, Ints, Ints, Ints, Ints]


def one_per_axis(given: Any, axes: int, argument: str, least: int = 1) -> tuple[int, ...]:
    """An argument such as a stride, which is one integer for all axes, or one for each."""
    numbers = np.asarray([*map(widened, given)] if isinstance(given, tuple) else settled(given))
    if numbers.dtype.kind not in "iu":
        raise TypeError(f"{argument} takes plain integers, but is {given}.")
    if numbers.shape not in ((), (axes,)) or (numbers < least).any():
        raise ValueError(f"{argument} takes {axes} integers of at least {least}, but is {given}.")
    return tuple(np.broadcast_to(numbers, axes).tolist())


def batches(count: int, step: int) -> Iterator[slice]:
    """Slices that cut `count` images into groups of `step`, to be unfolded a group at a time."""
    return (slice(start, start + step) for start in range(0, count, step))


def unfold(images: Array, grid: Grid, padding: Any = 0) -> Array:
    """Copy the windows out of `images`, whose axes are (batch, channels, *pixels).

    The result has three axes: the channel, the place in the window, and every window of every
    image.
    """
    canvas, inside = canvas_for(images, grid)
    if inside.shape != canvas.shape:
        canvas.fill(padding)
    inside[...] = batch_last(images)
    size, counts = grid[:2]
    shape = images.shape[1], math.prod(size), math.prod(counts) * len(images)
    return windows_of(canvas, grid).reshape(shape)


def fold(columns: Array, grid: Grid, images: Array) -> None:
    """Set each pixel of `images` to the sum of the entries that `unfold` would copy from it."""
    canvas, inside = canvas_for(images, grid)
    canvas.fill(0)
    windows = windows_of(canvas, grid)
    columns = columns.reshape(windows.shape)
    size, _, stride, dilation, _ = grid
    if any(step <= (k - 1) * gap for k, step, gap in zip(size, stride, dilation, strict=True)):
        # Windows overlap, so one += for all of them would miss additions. But a given place in the
        # window is a different pixel for each window, so add one place at a time.
        for place in np.ndindex(*size):
            pixels = windows[(slice(None), *place)]
            pixels += columns[(slice(None), *place)]
    else:
        windows[...] = columns
    store_batch_first(inside, images)


def canvas_for(images: Array, grid: Grid) -> tuple[Array, Array]:
    """An empty *canvas*, an array with room for the images and their padding.

    Also returns the slice of the canvas where the images go.
    """
    lengths, inside = [], []
    for pixels, size, count, stride, dilation, before in zip(images.shape[2:], *grid, strict=True):
        reach = (count - 1) * stride + (size - 1) * dilation + 1
        lengths.append(max(reach, before + pixels))
        inside.append(slice(before, before + pixels))
    canvas = np.empty((images.shape[1], *lengths, len(images)), images.dtype)
    return canvas, canvas[(slice(None), *inside)]


def windows_of(canvas: Array, grid: Grid) -> Array:
    """The windows, as an array that shares the memory of the canvas. Nothing is copied.

    Its axes are (channels, *place in the window, *which window, batch). Each `to_...` below is a
    step in bytes.
    """
    size, counts, stride, dilation, _ = grid
    to_channel, *to_pixel, to_image = canvas.strides
    to_place = [step * gap for step, gap in zip(to_pixel, dilation, strict=True)]
    to_window = [step * gap for step, gap in zip(to_pixel, stride, strict=True)]
    shape = (len(canvas), *size, *counts, canvas.shape[-1])
    return np.ndarray(shape, canvas.dtype, canvas, 0, (to_channel, *to_place, *to_window, to_image))


def batch_last(images: Array) -> Array:
    return images.transpose(*range(1, images.ndim), 0)


def store_batch_first(values: Array, images: Array) -> None:
    """Copy `values`, which are in the order of `batch_last(images)`, into `images`."""
    target = batch_last(images)
    target[...] = values.reshape(target.shape)
