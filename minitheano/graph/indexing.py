"""Reading part of a tensor, adding to part of one, and making the indices 0, 1, 2, ...

Reading and adding are each other's derivatives: the adjoint of x[i] goes back to where it was read
from, and every other entry of x gets zero.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from . import seams
from .elementwise import cast
from .extents import axes_of
from .node import Apply
from .op import Gradients, Layout, Op, Refer
from .shapes import fill
from .subscripts import Pattern, fill_slots, selected_shape, split_subscript, subscript_text
from .types import Array, Operand
from .variables import Variable


@dataclass(frozen=True, eq=False, repr=False)
class Subtensor(Op):
    """`x[...]`. The `pattern` is what stands in the brackets, with a slot for each of `indices`."""

    pattern: Pattern
    name = "subtensor"

    def infer(self, x: Variable, *indices: Variable) -> Layout:
        shape_of = seams.selected_shape or selected_shape
        return Layout(x.dtype, shape_of(x, fill_slots(self.pattern, indices)))

    def compute(self, x: Array, *indices: Array) -> Array:
        return x[fill_slots(self.pattern, indices)]

    def grad(self, g: Variable, out: Variable, x: Variable, *indices: Variable) -> Gradients:
        return IncSubtensor(self.pattern)(fill(x, cast(0, x.dtype)), g, *indices)

    def code(self, node: Apply, refer: Refer, x: str, *indices: str) -> str:
        return f"{x}[{subscript_text(self.pattern, indices)}]"


def subtensor(x: Variable, subscript: Any) -> Variable:
    """`x[subscript]`, with NumPy's meaning."""
    pattern, indices = split_subscript(subscript)
    return Subtensor(pattern)(x, *indices)


def add_at_each(x: Array, where: Any, y: Array) -> Array:
    np.add.at(x, where, y)  # `x[where] += y` would count a repeated index only once
    return x


@dataclass(frozen=True, eq=False, repr=False)
class IncSubtensor(Op):
    """A copy of `x` in which `y` has been added to `x[...]`."""

    pattern: Pattern
    name = "inc_subtensor"

    def infer(self, x: Variable, y: Variable, *indices: Variable) -> Layout:
        return Layout(x.dtype, axes_of(x))

    def compute(self, x: Array, y: Array, *indices: Array) -> Array:
        return add_at_each(np.array(x), fill_slots(self.pattern, indices), y)

    def grad(
        self, g: Variable, out: Variable, x: Variable, y: Variable, *indices: Variable
    ) -> Gradients:
        part = Subtensor(self.pattern)(g, *indices)
        return g, part.sum() if y.ndim < part.ndim else part  # a scalar y was added to each entry


@dataclass(frozen=True, eq=False, repr=False)
class ARange(Op):
    """The numbers start + k * step, for k = 0, 1, 2, ... as long as they stay short of `stop`."""

    dtype: str
    name = "arange"

    def infer(self, *bounds: Variable) -> Layout:
        if wrong := [bound for bound in bounds if bound.ndim != 0]:
            raise TypeError(f"arange takes scalars, but {wrong[0]} is {wrong[0].type}.")
        return Layout(self.dtype, (None,))

    def compute(self, start: Array, stop: Array, step: Array) -> Array:
        return np.arange(start.item(), stop.item(), step.item(), dtype=self.dtype)

    def grad(self, g: Variable, out: Variable, *bounds: Variable) -> Gradients:
        return g, None, g * cast(arange(out.shape[0]), out.dtype)  # `undo_broadcasting` sums each


def arange(stop: Operand) -> Variable:
    """The integers from 0 to stop - 1. So p[arange(n), y] picks entry y[k] from each row k."""
    return ARange("int64")(cast(0, "int64"), cast(stop, "int64"), cast(1, "int64"))
