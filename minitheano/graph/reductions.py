"""Ops that collapse axes: the sum, the mean and argmax.

Each entry that went into a sum has the slope 1. So the rule of a sum hands the adjoint of each
total to all the entries behind it: summing and broadcasting are each other's derivatives.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from .elementwise import cast
from .extents import Axis, Extent
from .node import Apply
from .op import Gradients, Layout, Op, Refer
from .shapes import dimshuffle, fill, normalise_axis
from .types import Array, Operand
from .variables import Variable, as_variable


@dataclass(frozen=True, eq=False, repr=False)
class Reduction(Op):
    """What all reductions have in common. With `keepdims`, a collapsed axis stays, as length 1."""

    axes: tuple[int, ...]
    keepdims: bool = False
    kernel: ClassVar[Callable[..., Array]]  # the NumPy function: kernel(x, axis, keepdims)

    @classmethod
    def over(cls, x: Variable, axis: Any = None, keepdims: bool = False) -> Variable:
        """Reduce `x` over one axis, over a list of axes, or for None over all of them."""
        given = range(x.ndim) if axis is None else np.atleast_1d(axis)
        axes = sorted({normalise_axis(number, x.ndim, x) for number in given})
        return cls(tuple(axes), bool(keepdims))(x)

    def infer(self, x: Variable) -> Layout:
        remaining = [k for k in range(x.ndim) if self.keepdims or k not in self.axes]
        shape: list[Extent] = [1 if k in self.axes else Axis(x, k) for k in remaining]
        return Layout(self.result_dtype(x), tuple(shape))

    def result_dtype(self, x: Variable) -> str:
        return x.dtype

    def compute(self, x: Array) -> Array:
        return self.kernel(x, axis=self.axes, keepdims=self.keepdims)

    def code(self, node: Apply, refer: Refer, x: str) -> str:
        return f"{refer(self.kernel, self.name)}({x}, {self.arguments()})"

    def arguments(self) -> str:
        axis = self.axes[0] if len(self.axes) == 1 else self.axes
        return f"axis={axis}, keepdims=True" if self.keepdims else f"axis={axis}"

    def restore_axes(self, reduced: Variable, x: Variable) -> Variable:
        """Put the collapsed axes back with length 1, so that `reduced` broadcasts against `x`."""
        if self.keepdims or reduced.ndim == 0:
            return reduced
        kept = [k for k in range(x.ndim) if k not in self.axes]
        return dimshuffle(reduced, [kept.index(k) if k in kept else "x" for k in range(x.ndim)])


def sum_of(x: Array, axis: Any, keepdims: Any = False) -> Array:
    """Numbers are added in 64 bits: a float32 total, for one, would stop growing at 2 ** 24."""
    wide = {"f": np.float64, "u": np.uint64}.get(x.dtype.kind, np.int64)
    total = np.add.reduce(x, axis, wide, keepdims=keepdims)
    return total.astype(x.dtype) if x.dtype.kind == "f" else total


class Sum(Reduction):
    name = "sum"
    kernel = staticmethod(sum_of)

    def result_dtype(self, x: Variable) -> str:
        return x.dtype if x.type.is_float else "uint64" if "uint" in x.dtype else "int64"

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        return fill(x, self.restore_axes(g, x))


def mean_of(x: Array, axis: Any, keepdims: Any = False) -> Array:
    total = np.add.reduce(x, axis, dtype=np.float64, keepdims=keepdims)
    return (total / (x.size // (total.size or 1))).astype(np.result_type(x, 1.0))


class Mean(Reduction):
    name = "mean"
    kernel = staticmethod(mean_of)

    def result_dtype(self, x: Variable) -> str:
        return x.dtype if x.type.is_float else "float64"

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        dtype = "float32" if g.dtype == "float16" else g.dtype  # float16 cannot count that far
        return fill(x, self.restore_axes(g / count(x, self.axes, dtype), x))


def count(x: Variable, axes: tuple[int, ...], dtype: str) -> Variable:
    """How many entries of `x` go into each result."""
    lengths = [x.shape[axis] for axis in axes] or [cast(1, dtype)]
    return cast(math.prod(lengths[1:], start=lengths[0]), dtype)


def argmax_of(x: Array, axis: Any, keepdims: bool = False, find: Any = np.argmax) -> Array:
    """NumPy searches along one axis only, so several are first merged into one, at the end."""
    axes = np.atleast_1d(axis).astype(int).tolist()
    kept = [k for k in range(x.ndim) if k not in axes]
    shape = [x.shape[k] for k in kept] + [math.prod(x.shape[k] for k in axes)]
    found = find(x.transpose(kept + axes).reshape(shape), axis=-1).astype(np.int64)
    return np.expand_dims(found, axes) if keepdims else found


class Argmax(Reduction):
    name = "argmax"
    kernel = staticmethod(argmax_of)

    def result_dtype(self, x: Variable) -> str:
        return "int64"


def argmax(x: Operand, axis: Any = None, keepdims: bool = False) -> Variable:
    """Where the first largest entry is: argmax(p, axis=1) is the likeliest class of each row."""
    return Argmax.over(as_variable(x), axis, keepdims)
