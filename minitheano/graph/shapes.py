"""Ops about shapes: read one, stretch a value to one, and rearrange the axes."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .extents import Axis, Extent, axes_of, broadcast_conditions, broadcast_shape
from .node import Apply
from .op import Gradients, Layout, Op, Refer
from .types import Array, Operand
from .variables import Variable


class Shape(Op):
    """`x.shape`, as a vector of integers. An integer result needs no rule."""

    name = "shape"

    def infer(self, x: Variable) -> Layout:
        return Layout("int64", (x.ndim,))

    def compute(self, x: Array) -> Array:
        return np.array(x.shape, "int64")


class Fill(Op):
    """`value`, broadcast against `model`. Only the shape of `model` matters."""

    name = "fill"

    def infer(self, model: Variable, value: Variable) -> Layout:
        return Layout(value.dtype, broadcast_shape([axes_of(model), axes_of(value)]))

    def equal_lengths(self, model: Variable, value: Variable) -> Iterable[tuple[Extent, Extent]]:
        return broadcast_conditions([axes_of(model), axes_of(value)])

    def compute(self, model: Array, value: Array) -> Array:
        return np.full(np.broadcast(model, value).shape, value)

    def grad(self, g: Variable, out: Variable, model: Variable, value: Variable) -> Gradients:
        return None, g  # `undo_broadcasting` then sums g over all the copies of `value`

    def code(self, node: Apply, refer: Refer, model: str, value: str) -> str:
        if node.inputs[0].broadcastable == node.output.broadcastable:
            return f"np.full({model}.shape, {value})"
        return f"np.full(np.broadcast({model}, {value}).shape, {value})"


def fill(model: Operand, value: Operand) -> Variable:
    """`value`, repeated to the shape of `model`: fill(x, 0.0) is zeros shaped like x."""
    return Fill()(model, value)


@dataclass(frozen=True, eq=False, repr=False)
class DimShuffle(Op):
    """Axis k of the result is axis `order[k]` of the input, or a new one of length 1 for "x".

    So (1, 0) transposes a matrix, and (0, "x") turns a vector into a column. An axis of length 1
    may be left out. The derivative of a move is the move back.
    """

    order: tuple[Any, ...]
    name = "dimshuffle"

    def kept_and_dropped(self, ndim: int) -> tuple[list[int], list[int]]:
        kept = [axis for axis in self.order if axis != "x"]
        return kept, [axis for axis in range(ndim) if axis not in kept]

    def infer(self, x: Variable) -> Layout:
        kept, dropped = self.kept_and_dropped(x.ndim)
        if sorted(kept + dropped) != list(range(x.ndim)):
            raise ValueError(f"{self.order} is not an order of the axes of the {x.ndim}-d {x}.")
        for axis in dropped:
            if not x.broadcastable[axis]:
                raise ValueError(
                    f"Cannot drop axis {axis} of {x} ({x.type}): it is not broadcastable. "
                    f"If its length is 1, say so with T.addbroadcast({x}, {axis})."
                )
        return Layout(x.dtype, tuple(1 if axis == "x" else Axis(x, axis) for axis in self.order))

    def compute(self, x: Array) -> Array:
        kept, dropped = self.kept_and_dropped(x.ndim)
        shape = [1 if axis == "x" else x.shape[axis] for axis in self.order]
        return x.transpose(kept + dropped).reshape(shape)

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        back = [self.order.index(axis) if axis in self.order else "x" for axis in range(x.ndim)]
        return dimshuffle(g, back)

    def code(self, node: Apply, refer: Refer, x: str) -> str:
        kept, dropped = self.kept_and_dropped(node.inputs[0].ndim)
        if kept + dropped != sorted(kept + dropped):
            x += ".T" if kept + dropped == [1, 0] else f".transpose({kept + dropped})"
        if dropped or "x" in self.order:  # in brackets, None adds an axis and 0 takes one away
            items = ["None" if axis == "x" else ":" for axis in self.order] + ["0"] * len(dropped)
            x += f"[{', '.join(items)}]"
        return x


def dimshuffle(x: Operand, *pattern: Any) -> Variable:
    """`x` with its axes in a new order, given one by one or as a list: dimshuffle(x, 1, 0)."""
    if len(pattern) == 1 and isinstance(pattern[0], list | tuple | range):
        pattern = tuple(pattern[0])
    order = tuple("x" if axis == "x" else operator.index(axis) for axis in pattern)
    return DimShuffle(order)(x)


def normalise_axis(axis: int, ndim: int, x: object) -> int:
    """`axis` counted from the front, for `x`, which has `ndim` axes: -1 is the last."""
    if not -ndim <= operator.index(axis) < ndim:
        raise ValueError(f"There is no axis {axis}: {x} is {ndim}-d.")
    return int(axis) % ndim
