"""The same entries under another shape. The derivative of each move is the move back."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from minitheano.graph.extents import Axis, Extent, axes_of, static_length
from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients, Layout, Op, Refer
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.ops.leaves import Operand, as_variable
from minitheano.ops.lengths import as_lengths, extent_of
from minitheano.ops.shapes import lengths_of, normalise_axis


@dataclass(frozen=True, eq=False, repr=False)
class DimShuffle(Op):
    """Output axis k is input axis `order[k]`, or a new one for "x". Unlisted axes are dropped."""

    order: tuple[Any, ...]

    name = "dimshuffle"
    view_of = frozenset({0})
    rearranges = True

    def infer(self, x: Variable) -> Layout:
        kept = [axis for axis in self.order if axis != "x"]
        if len(set(kept)) != len(kept) or not set(kept) <= set(range(x.ndim)):
            raise ValueError(
                f"{self.order} is not an order of the axes of {x}, which is {x.ndim}-d."
            )
        for axis in range(x.ndim):
            if axis not in kept and not x.broadcastable[axis]:
                raise ValueError(
                    f"Cannot drop axis {axis} of {x} ({x.type}): it is not broadcastable. "
                    f"If its length is 1, say so with T.addbroadcast({x}, {axis})."
                )
        return Layout(x.dtype, tuple(1 if axis == "x" else Axis(x, axis) for axis in self.order))

    def compute(self, x: Array) -> Array:
        kept = [axis for axis in self.order if axis != "x"]
        dropped = [axis for axis in range(x.ndim) if axis not in kept]
        shape = [1 if axis == "x" else x.shape[axis] for axis in self.order]
        return x.transpose(kept + dropped).reshape(shape)

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        back = [self.order.index(axis) if axis in self.order else "x" for axis in range(x.ndim)]
        return dimshuffle(g, back)

    def can_fail(self, x: Variable) -> bool:
        return False

    def notation(self, x: str) -> str:
        if self.order == (1, 0):
            return f"{x}.T"
        return f"{x}.dimshuffle({', '.join(map(repr, self.order))})"

    def code(self, node: Apply, refer: Refer, x: str) -> str:
        kept = [axis for axis in self.order if axis != "x"]
        axes = range(node.inputs[0].ndim)
        if len(kept) < len(axes):
            x += f".squeeze({tuple(axis for axis in axes if axis not in kept)})"
        order = [sorted(kept).index(axis) for axis in kept]
        if order != sorted(order):
            x += ".T" if order == [1, 0] else f".transpose({order})"
        if "x" in self.order:
            x += f"[{', '.join('None' if axis == 'x' else ':' for axis in self.order)}]"
        return x


def dimshuffle(x: Operand, *pattern: Any) -> Variable:
    if len(pattern) == 1 and isinstance(pattern[0], list | tuple | range):
        pattern = tuple(pattern[0])
    order = tuple("x" if axis == "x" else operator.index(axis) for axis in pattern)
    return DimShuffle(order)(as_variable(x))


def transpose(x: Operand, axes: Sequence[Any] | None = None) -> Variable:
    x = as_variable(x)
    if axes is None:
        return dimshuffle(x, range(x.ndim)[::-1])
    return dimshuffle(
        x, [axis if axis == "x" else normalise_axis(axis, x.ndim, x) for axis in axes]
    )


def swapaxes(y: Operand, axis1: int, axis2: int) -> Variable:
    y = as_variable(y)
    order = list(range(y.ndim))
    first, second = normalise_axis(axis1, y.ndim, y), normalise_axis(axis2, y.ndim, y)
    order[first], order[second] = second, first
    return dimshuffle(y, order)


def squeeze(x: Operand) -> Variable:
    """Drop the broadcastable axes."""
    x = as_variable(x)
    return dimshuffle(x, [axis for axis in range(x.ndim) if not x.broadcastable[axis]])


def shape_padleft(t: Operand, n_ones: int = 1) -> Variable:
    t = as_variable(t)
    return dimshuffle(t, ["x"] * n_ones + list(range(t.ndim))) if n_ones else t


def as_tensor_variable(x: Operand, name: str | None = None, ndim: int | None = None) -> Variable:
    """`x` as a variable, with broadcastable axes added or dropped in front to make it `ndim`-d."""
    variable = as_variable(x)
    if variable is not x:
        variable.name = name
    if ndim is not None and ndim < variable.ndim:
        return dimshuffle(variable, range(variable.ndim - ndim, variable.ndim))
    return variable if ndim is None else shape_padleft(variable, ndim - variable.ndim)


def shape_padright(t: Operand, n_ones: int = 1) -> Variable:
    t = as_variable(t)
    return dimshuffle(t, list(range(t.ndim)) + ["x"] * n_ones) if n_ones else t


def shape_padaxis(t: Operand, axis: int) -> Variable:
    t = as_variable(t)
    order: list[Any] = list(range(t.ndim))
    order.insert(normalise_axis(axis, t.ndim + 1, f"the padded {t}"), "x")
    return dimshuffle(t, order)


class Reshape(Op):
    name = "reshape"
    view_of = frozenset({0})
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
    return Reshape()(as_variable(x), *as_lengths(newshape, ndim))


def flattened(x: Array, ndim: int) -> Array:
    kept, merged = x.shape[: ndim - 1], x.shape[ndim - 1 :]
    return x.reshape(*kept, math.prod(merged))  # -1 would be ambiguous for an empty batch


@dataclass(frozen=True, eq=False, repr=False)
class Flatten(Op):
    """Keep the first `ndim - 1` axes, and merge the others into one."""

    ndim: int

    name = "flatten"
    view_of = frozenset({0})
    rearranges = True

    def infer(self, x: Variable) -> Layout:
        kept, merged = axes_of(x)[: self.ndim - 1], axes_of(x)[self.ndim - 1 :]
        long = [axis for axis in merged if static_length(axis) != 1]
        last: Extent = None if len(long) > 1 else long[0] if long else 1
        return Layout(x.dtype, (*kept, last))

    def compute(self, x: Array) -> Array:
        return flattened(x, self.ndim)

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        return reshape(g, lengths_of(x))

    def can_fail(self, x: Variable) -> bool:
        return False

    def notation(self, x: str) -> str:
        return f"{x}.flatten({self.ndim})"

    def code(self, node: Apply, refer: Refer, x: str) -> str:
        return f"{refer(flattened, 'flatten')}({x}, {self.ndim})"


def flatten(x: Operand, ndim: int | None = None, outdim: int | None = None) -> Variable:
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


class SpecifyShape(Op):
    """`x` itself, provided that it has these lengths."""

    name = "specify_shape"
    view_of = frozenset({0})
    rearranges = True

    def infer(self, x: Variable, *lengths: Variable) -> Layout:
        return Layout(x.dtype, axes_of(x))

    def compute(self, x: Array, *lengths: Array) -> Array:
        return with_shape(x, *lengths)

    def code(self, node: Apply, refer: Refer, *operands: str) -> str:
        return f"{refer(with_shape, 'specify_shape')}({', '.join(operands)})"

    def grad(self, g: Variable, out: Variable, x: Variable, *lengths: Variable) -> Gradients:
        return g


def specify_shape(x: Operand, shape: Any) -> Variable:
    x = as_variable(x)
    return SpecifyShape()(x, *as_lengths(shape, x.ndim))
