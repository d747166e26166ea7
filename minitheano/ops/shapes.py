"""Read a variable's shape, and make promises about it."""

import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from minitheano.graph.extents import Axis, Extent, axes_of, static_length
from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients, Layout, Op, Refer
from minitheano.graph.types import Array
from minitheano.graph.variables import Constant, Variable
from minitheano.ops.leaves import Operand, as_variable, settled


def normalise_axis(axis: Any, ndim: int, x: object) -> int:
    """`axis` counted from the front, for `x`, which has `ndim` axes."""
    if isinstance(axis, Variable) and not isinstance(axis, Constant):
        raise TypeError(f"An axis must be a number that is known now, but {axis} is symbolic.")
    number = operator.index(settled(axis))
    if not -ndim <= number < ndim:
        raise ValueError(f"There is no axis {number}: {x} is {ndim}-d.")
    return number % ndim


class Shape(Op):
    name = "shape"
    shape_only = frozenset({0})

    def infer(self, x: Variable) -> Layout:
        return Layout("int64", (x.ndim,))

    def compute(self, x: Array) -> Array:
        return np.array(x.shape, "int64")

    def can_fail(self, x: Variable) -> bool:
        return False

    def notation(self, x: str) -> str:
        return f"{x}.shape"

    def code(self, node: Apply, refer: Refer, x: str) -> str:
        return f"np.array({x}.shape, np.int64)"


@dataclass(frozen=True, eq=False, repr=False)
class Length(Op):
    """One entry of the shape."""

    axis: int

    name = "length"
    shape_only = frozenset({0})

    def infer(self, x: Variable) -> Layout:
        return Layout("int64", ())

    def compute(self, x: Array) -> Array:
        return np.int64(x.shape[self.axis])

    def can_fail(self, x: Variable) -> bool:
        return False

    def notation(self, x: str) -> str:
        return f"{x}.shape[{self.axis}]"

    def code(self, node: Apply, refer: Refer, x: str) -> str:
        return f"np.int64({self.notation(x)})"


def shape(x: Operand) -> Variable:
    return Shape()(as_variable(x))


def lengths_of(x: Variable) -> list[Variable]:
    return [Length(axis)(x) for axis in range(x.ndim)]


@dataclass(frozen=True, eq=False, repr=False)
class Rebroadcast(Op):
    """The same values, with another declaration of which axes may stretch."""

    pattern: tuple[bool, ...]

    name = "rebroadcast"
    view_of = frozenset({0})
    rearranges = True

    def infer(self, x: Variable) -> Layout:
        extents: list[Extent] = []
        for axis, stretches in zip(axes_of(x), self.pattern, strict=True):
            if stretches:
                extents.append(1)
            else:
                extents.append(None if static_length(axis) == 1 else axis)
        return Layout(x.dtype, tuple(extents))

    def equal_lengths(self, x: Variable) -> Iterable[tuple[Extent, Extent]]:
        return [(Axis(x, axis), 1) for axis, stretches in enumerate(self.pattern) if stretches]

    def compute(self, x: Array) -> Array:
        return x

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        return patternbroadcast(g, x.broadcastable)

    def can_fail(self, x: Variable) -> bool:
        return False

    def code(self, node: Apply, refer: Refer, x: str) -> str:
        return x


def patternbroadcast(x: Operand, broadcastable: Sequence[bool]) -> Variable:
    x, pattern = as_variable(x), tuple(map(bool, broadcastable))
    if len(pattern) != x.ndim:
        raise ValueError(f"The pattern {pattern} needs one entry per axis, and {x} is {x.ndim}-d.")
    return x if x.broadcastable == pattern else Rebroadcast(pattern)(x)


def addbroadcast(x: Operand, *axes: int) -> Variable:
    """Declare that these axes have length 1, so that they broadcast."""
    return _declare(as_variable(x), axes, stretches=True)


def unbroadcast(x: Operand, *axes: int) -> Variable:
    """Stop these axes from broadcasting."""
    return _declare(as_variable(x), axes, stretches=False)


def _declare(x: Variable, axes: Sequence[int], stretches: bool) -> Variable:
    pattern = list(x.broadcastable)
    for axis in axes:
        pattern[normalise_axis(axis, x.ndim, x)] = stretches
    return patternbroadcast(x, pattern)
