"""Repeat, tile, roll and split a tensor, and build one from nested lists or from a grid.

When an entry is copied several times, its gradient is the sum of the adjoints of all its copies.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import accumulate
from typing import Any

import numpy as np

from minitheano.graph.extents import Extent, axes_of
from minitheano.graph.op import Gradients, Layout
from minitheano.graph.shapes import fill
from minitheano.graph.types import Operand
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.arguments import along, on_one_axis, pieces
from minitheano.ops.kernels import AxisOp
from minitheano.ops.shapes.broadcasting import lengths_of
from minitheano.ops.shapes.creation import arange, ones
from minitheano.ops.shapes.indexing import inc_subtensor
from minitheano.ops.shapes.joining import concatenate, stack
from minitheano.ops.shapes.lengths import as_lengths, widened
from minitheano.ops.shapes.reshaping import (
    padded_to,
    reshape,
    shape_padaxis,
    shape_padleft,
    shape_padright,
    specify_shape,
)


class Repeat(AxisOp):
    """Each slice along `axis`, several times. `repeats` is one count, or a count for each slice."""

    name = "repeat"
    kernel = np.repeat

    def infer(self, x: Variable, repeats: Variable) -> Layout:
        if repeats.ndim > 1 or not repeats.type.is_integer:
            raise TypeError(f"repeats is an integer or a vector of them, not {repeats.type}.")
        extents: list[Extent] = list(axes_of(x))
        extents[self.axis] = None
        return Layout(x.dtype, tuple(extents))

    def grad(self, g: Variable, out: Variable, x: Variable, repeats: Variable) -> Gradients:
        lengths = lengths_of(x)
        if repeats.ndim == 0:
            lengths.insert(self.axis + 1, repeats)
            return reshape(g, lengths).sum(self.axis + 1)
        sources = repeat(arange(lengths[self.axis]), repeats)
        return inc_subtensor(along(x.zeros_like(g.dtype), self.axis, sources), g)


def repeat(x: Operand, repeats: Operand, axis: int | None = None) -> Variable:
    """Each entry several times in a row: a, a, b, b.

    >>> T.repeat([1, 2], 2).eval().tolist()
    [1, 1, 2, 2]
    """
    x, axis = on_one_axis(x, axis)
    repeated = Repeat(axis)(x, widened(as_variable(repeats)))
    return x if _is_literal_one(repeats) else repeated


def _is_literal_one(count: Operand) -> bool:
    """Whether `count` is the plain number 1, so that repeating can be skipped.

    A constant variable does not count, because the argument `givens` of `function` may later
    replace it by another count.
    """
    return isinstance(count, int | np.integer) and count == 1


def tile(x: Operand, reps: Any, ndim: int | None = None) -> Variable:
    """The whole of `x` several times along each axis: a, b, a, b.

    >>> T.tile([1, 2], 2).eval().tolist()
    [1, 2, 1, 2]
    """
    if isinstance(reps, Variable) and reps.ndim == 1 and ndim is not None:
        # If there are fewer counts than axes, they apply to the last axes. The others get the count
        # 1.
        reps = as_lengths(concatenate([ones(ndim - reps.shape[0], reps.dtype), reps]), ndim)
    x, counts = as_variable(x), as_lengths(reps)
    x = padded_to(x, max(len(counts), ndim or 0))
    written = counts if isinstance(reps, Variable) else reps if np.iterable(reps) else [reps]
    for axis, count in enumerate(written, x.ndim - len(counts)):
        if not _is_literal_one(count):
            lengths = lengths_of(x)
            lengths[axis] *= widened(count)
            x = reshape(repeat(shape_padaxis(x, axis), count, axis), lengths)
    return x


class Roll(AxisOp):
    """The entries moved `shift` places along `axis`, in a circle. The gradient rolls them back."""

    name = "roll"
    kernel = np.roll
    never_fails = True

    def infer(self, x: Variable, shift: Variable) -> Layout:
        if shift.ndim != 0 or not shift.type.is_integer:
            raise TypeError(f"A shift is an integer scalar, but {shift} is {shift.type}.")
        return Layout(x.dtype, axes_of(x))

    def grad(self, g: Variable, out: Variable, x: Variable, shift: Variable) -> Gradients:
        return self(g, -shift.astype("int64"))


def roll(x: Operand, shift: Operand, axis: int | None = None) -> Variable:
    """Move each entry `shift` places forward. Entries that pass the end come back at the start.

    >>> T.roll([1, 2, 3], 1).eval().tolist()
    [3, 1, 2]
    """
    line, number = on_one_axis(x, axis)
    rolled = Roll(number)(line, shift)
    return reshape(rolled, lengths_of(as_variable(x))) if axis is None else rolled


def split(x: Operand, splits_size: Any, n_splits: int, axis: int = 0) -> Any:
    """Cut `x` along `axis` into `n_splits` pieces, whose lengths must add up to that of the axis.

    >>> [piece.eval().tolist() for piece in T.split(T.arange(3), [1, 2], 2)]
    [[0], [1, 2]]
    """
    x, axis = on_one_axis(x, axis)
    edges: list[Operand] = list(accumulate([0, *as_lengths(splits_size, n_splits)]))
    lengths = lengths_of(x)
    lengths[axis] = edges[-1]
    x = specify_shape(x, lengths)
    parts = pieces(x, axis, edges)
    return parts[0] if n_splits == 1 else parts


def stacklists(arg: Sequence[Any]) -> Variable:
    """One tensor from nested lists of tensors.

    >>> x = T.dscalar("x")
    >>> T.stacklists([[x, -x], [-x, x]]).eval({x: 1}).tolist()
    [[1.0, -1.0], [-1.0, 1.0]]
    """
    return stack([stacklists(part) if isinstance(part, list | tuple) else part for part in arg])


def horizontal_stack(*matrices: Operand) -> Variable:
    """Matrices side by side.

    >>> T.horizontal_stack(T.eye(2), T.eye(2)).eval().shape
    (2, 4)
    """
    return concatenate(matrices, axis=1)


def vertical_stack(*matrices: Operand) -> Variable:
    """Matrices one above another.

    >>> T.vertical_stack(T.eye(2), T.eye(2)).eval().shape
    (4, 2)
    """
    return concatenate(matrices, axis=0)


class Grid:
    """As NumPy's `mgrid[0:5, 0:3]` and `ogrid[0:5, 0:3]`: one array of coordinates per slice.

    In an *open* grid (`ogrid`) these have the shapes (5, 1) and (1, 3). Otherwise both are (5, 3).
    """

    def __init__(self, is_open: bool) -> None:
        self.is_open = is_open

    def __getitem__(self, slices: slice | tuple[slice, ...]) -> Any:
        if isinstance(slices, slice):
            return arange(slices.start or 0, slices.stop, 1 if slices.step is None else slices.step)
        lines = [
            shape_padleft(shape_padright(self[part], len(slices) - 1 - axis), axis)
            for axis, part in enumerate(slices)
        ]
        return lines if self.is_open else [fill(reduce(fill, lines), line) for line in lines]


mgrid, ogrid = Grid(is_open=False), Grid(is_open=True)
