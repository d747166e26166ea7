"""Rearrange a tensor without changing its entries: `reshape`, `flatten`, `transpose` and others.

Each of these only moves entries, so its gradient moves the entries of the adjoint back. Many call
`dimshuffle` (see `graph/shapes.py`), which reorders axes, and adds an axis of length 1 for each "x"
in the order. An axis whose type gives it the length 1 is *broadcastable*: only such an axis
stretches to fit another operand.
"""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from minitheano.graph.extents import Extent, axes_of, static_length
from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients, Layout, Op, Refer
from minitheano.graph.shapes import dimshuffle
from minitheano.graph.types import Array, Operand
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.kernels import KernelOp, with_parameters
from minitheano.ops.leaves.constants import known_axis
from minitheano.ops.shapes.broadcasting import lengths_of
from minitheano.ops.shapes.lengths import as_lengths, extent_of, is_one_length
from minitheano.ops.traits import FIRST_INPUT, Traits


def transpose(x: Operand, axes: Sequence[Any] | None = None) -> Variable:
    """`x` with its axes in the order `axes`, or reversed.

    >>> T.transpose([[1, 2], [3, 4]]).eval().tolist()
    [[1, 3], [2, 4]]
    """
    x = as_variable(x)
    if axes is None:
        return dimshuffle(x, range(x.ndim)[::-1])
    return dimshuffle(x, [axis if axis == "x" else known_axis(axis, x.ndim, x) for axis in axes])


def swapaxes(y: Operand, axis1: int, axis2: int) -> Variable:
    """`y` with two of its axes exchanged.

    >>> T.swapaxes(T.ones((2, 3, 4)), 0, 1).eval().shape
    (3, 2, 4)
    """
    y = as_variable(y)
    order = list(range(y.ndim))
    first, second = known_axis(axis1, y.ndim, y), known_axis(axis2, y.ndim, y)
    order[first], order[second] = second, first
    return dimshuffle(y, order)


def squeeze(x: Operand) -> Variable:
    """Drop the broadcastable axes.

    >>> T.squeeze(T.row()).ndim
    1
    """
    x = as_variable(x)
    return dimshuffle(x, [axis for axis in range(x.ndim) if not x.broadcastable[axis]])


def shape_padleft(t: Operand, n_ones: int = 1) -> Variable:
    """`t` with `n_ones` new broadcastable axes in front.

    >>> T.shape_padleft(T.ones(3)).eval().shape
    (1, 3)
    """
    t = as_variable(t)
    return dimshuffle(t, ["x"] * n_ones + list(range(t.ndim))) if n_ones else t


def padded_to(x: Variable, ndim: int) -> Variable:
    """`x` with axes of length 1 in front, until it has at least `ndim` axes."""
    return shape_padleft(x, max(ndim - x.ndim, 0))


def as_tensor_variable(x: Operand, name: str | None = None, ndim: int | None = None) -> Variable:
    """`x` as a variable, with broadcastable axes added or dropped in front to make it `ndim`-d.

    >>> T.as_tensor_variable([1, 2], ndim=2).eval().tolist()
    [[1, 2]]
    """
    variable = as_variable(x)
    if variable is not x:
        variable.name = name
    if ndim is not None and ndim < variable.ndim:
        return dimshuffle(variable, range(variable.ndim - ndim, variable.ndim))
    return variable if ndim is None else padded_to(variable, ndim)


def shape_padright(t: Operand, n_ones: int = 1) -> Variable:
    """`t` with `n_ones` new broadcastable axes at the end.

    >>> T.shape_padright(T.ones(3)).eval().shape
    (3, 1)
    """
    t = as_variable(t)
    return dimshuffle(t, list(range(t.ndim)) + ["x"] * n_ones) if n_ones else t


def expand_dims(a: Operand, axis: Any) -> Variable:
    """`a` with a new axis of length 1 at each of these positions of the result.

    >>> T.expand_dims(T.ones(3), (0, -1)).eval().shape
    (1, 3, 1)
    """
    a = as_variable(a)
    order: list[Any] = list(range(a.ndim))
    for position in sorted(normalize_axis_tuple(axis, a.ndim + np.size(axis), "axis")):
        order.insert(position, "x")
    return dimshuffle(a, order)


def shape_padaxis(t: Operand, axis: int) -> Variable:
    """`t` with a new broadcastable axis at position `axis`.

    >>> T.shape_padaxis(T.ones((2, 3)), 1).eval().shape
    (2, 1, 3)
    """
    t = as_variable(t)
    return expand_dims(t, known_axis(axis, t.ndim + 1, f"the padded {t}"))


class Reshape(Op, Traits):
    """The entries of `x`, in the same order, in the shape that the further inputs give."""

    name = "reshape"
    view_of = FIRST_INPUT
    rearranges = True

    def infer(self, x: Variable, *lengths: Variable) -> Layout:
        extents = [extent_of(length) for length in lengths]
        long_before = [axis for axis in axes_of(x) if static_length(axis) != 1]
        long_after = [k for k, extent in enumerate(extents) if static_length(extent) != 1]
        if len(long_before) == len(long_after) == 1:  # only axes of length 1 come and go
            extents[long_after[0]] = long_before[0]
        return Layout(x.dtype, tuple(extents))

    def compute(self, x: Array, *lengths: Array) -> Array:
        return x.reshape(lengths)

    def grad(self, g: Variable, out: Variable, x: Variable, *lengths: Variable) -> Gradients:
        return self(g, *lengths_of(x))

    def notation(self, x: str, *lengths: str) -> str:
        return f"{x}.reshape({', '.join(lengths) or '()'})"

    def code(self, node: Apply, refer: Refer, x: str, *lengths: str) -> str:
        return self.notation(x, *lengths)


def reshape(x: Operand, newshape: Any, ndim: int | None = None) -> Variable:
    """The same entries, row by row, in a new shape. A length of -1 is worked out from the others.

    >>> T.reshape(T.arange(4), (2, -1)).eval().tolist()
    [[0, 1], [2, 3]]
    """
    if ndim is not None and is_one_length(newshape):
        raise TypeError(f"The lengths go in a tuple, as in T.reshape(x, ({newshape}, {ndim})).")
    return Reshape()(x, *as_lengths(newshape, ndim))


def flattened(x: Array, ndim: int) -> Array:
    kept, merged = x.shape[: ndim - 1], x.shape[ndim - 1 :]
    return x.reshape(*kept, math.prod(merged))  # -1 would be ambiguous for an empty batch


@with_parameters
class Flatten(KernelOp):
    """Keep the first `ndim - 1` axes, and merge the others into one."""

    ndim: int

    name = "flatten"
    kernel = flattened
    never_fails = True
    view_of = FIRST_INPUT
    rearranges = True

    def infer(self, x: Variable) -> Layout:
        kept, merged = axes_of(x)[: self.ndim - 1], axes_of(x)[self.ndim - 1 :]
        long = [axis for axis in merged if static_length(axis) != 1]
        last: Extent = None if len(long) > 1 else long[0] if long else 1
        return Layout(x.dtype, (*kept, last))

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        return reshape(g, lengths_of(x))

    def notation(self, x: str) -> str:
        return f"{x}.flatten({self.ndim})"


def flatten(x: Operand, ndim: int | None = None, outdim: int | None = None) -> Variable:
    """`x` with its last axes merged, so that `ndim` are left: by default, one.

    >>> T.flatten(T.ones((2, 3, 4)), 2).eval().shape
    (2, 12)
    """
    x = as_variable(x)
    if None not in (ndim, outdim) and ndim != outdim:
        raise ValueError(f"outdim is an older name for ndim, but they are {outdim} and {ndim}.")
    if ndim is None:
        ndim = 1 if outdim is None else outdim
    if not 1 <= ndim <= max(x.ndim, 1):
        raise ValueError(f"Cannot flatten {x}, which is {x.ndim}-d, to {ndim} dimensions.")
    return Flatten(operator.index(ndim))(x)


def with_shape(x: Array, *lengths: Array) -> Array:
    expected = tuple(map(int, lengths))
    if x.shape != expected:
        raise AssertionError(f"the shape is {x.shape}, not {expected}")
    return x


class SpecifyShape(KernelOp):
    """`x` itself. When it runs, it raises an error unless `x` has the given lengths."""

    name = "specify_shape"
    kernel = with_shape
    view_of = FIRST_INPUT
    rearranges = True

    def grad(self, g: Variable, out: Variable, x: Variable, *lengths: Variable) -> Gradients:
        return g


def specify_shape(x: Operand, shape: Any) -> Variable:
    """`x` itself, with a check that it has this shape.

    >>> x = T.dvector("x")
    >>> T.specify_shape(x, (2,)).eval({x: [1, 2]})
    array([1., 2.])
    """
    x = as_variable(x)
    return SpecifyShape()(x, *as_lengths(shape, x.ndim))
