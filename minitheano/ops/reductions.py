"""The ops that collapse axes. `statistics.py` has the functions that users call.

Each entry that went into a result gets a share of that result's adjoint, so every rule starts
by putting the collapsed axes back.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from minitheano.graph.extents import Axis, Extent, axes_of
from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients, Layout, Op, Refer
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.ops.arithmetic import mul
from minitheano.ops.casting import cast
from minitheano.ops.creation import eye
from minitheano.ops.filling import fill
from minitheano.ops.functions import exp
from minitheano.ops.logic import eq, switch
from minitheano.ops.reshaping import dimshuffle, flatten, reshape, shape_padaxis
from minitheano.ops.shapes import Length, lengths_of, patternbroadcast


def count(x: Variable, axes: tuple[int, ...], dtype: str) -> Variable:
    """How many entries of `x` go into each result."""
    lengths = [Length(axis)(x) for axis in axes]
    return cast(mul(*lengths) if lengths else 1, dtype)


@dataclass(frozen=True)
class Reduction(Op):
    axes: tuple[int, ...]
    keepdims: bool = False

    def infer(self, x: Variable) -> Layout:
        extents: list[Extent] = []
        for axis in range(x.ndim):
            if axis not in self.axes:
                extents.append(Axis(x, axis))
            elif self.keepdims:
                extents.append(1)
        return Layout(self.result_dtype(x), tuple(extents))

    def result_dtype(self, x: Variable) -> str:
        return x.dtype

    def restore_axes(self, reduced: Variable, x: Variable) -> Variable:
        """Put the collapsed axes back with length 1, so that `reduced` broadcasts against `x`."""
        if self.keepdims or reduced.ndim == 0:
            return reduced
        kept = iter(range(reduced.ndim))
        return dimshuffle(reduced, ["x" if k in self.axes else next(kept) for k in range(x.ndim)])

    def can_fail(self, x: Variable) -> bool:
        return False

    def notation(self, x: str) -> str:
        return f"{self.name}({x}, {self.arguments()})"

    def arguments(self) -> str:
        axis = self.axes[0] if len(self.axes) == 1 else self.axes
        return f"axis={axis}, keepdims=True" if self.keepdims else f"axis={axis}"


@dataclass(frozen=True)
class _Accumulation(Reduction):
    """Accumulates in 64 bits: a float32 sum would otherwise stop growing at 2 ** 24."""

    def result_dtype(self, x: Variable) -> str:
        return x.dtype if x.type.is_float else "uint64" if "uint" in x.dtype else "int64"

    def accumulate(self, ufunc: np.ufunc, x: Array) -> Array:
        dtype = np.float64 if x.dtype.kind == "f" else None
        return ufunc.reduce(x, self.axes, dtype, keepdims=self.keepdims)

    def narrowed(self, total: Array, x: Array) -> Array:
        return total.astype(x.dtype) if x.dtype.char in "ef" else total


@dataclass(frozen=True)
class Sum(_Accumulation):
    name = "sum"

    def compute(self, x: Array) -> Array:
        return self.narrowed(self.accumulate(np.add, x), x)

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        return fill(x, self.restore_axes(g, x))

    def code(self, node: Apply, refer: Refer, x: str) -> str:
        if node.output.dtype in ("float16", "float32"):
            return super().code(node, refer, x)
        return f"{x}.sum({self.arguments()})"


@dataclass(frozen=True)
class Mean(_Accumulation):
    """The mean of floats."""

    name = "mean"

    def compute(self, x: Array) -> Array:
        entries = math.prod([x.shape[axis] for axis in self.axes])
        return self.narrowed(self.accumulate(np.add, x) / entries, x)

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        share = g / count(x, self.axes, np.result_type(g.dtype, "float32").name)
        return fill(x, self.restore_axes(share, x))


@dataclass(frozen=True)
class Prod(_Accumulation):
    name = "prod"

    def compute(self, x: Array) -> Array:
        return self.narrowed(self.accumulate(np.multiply, x), x)

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        """Each entry's derivative is the product of the others: `out / x`, but right at zero."""
        if not self.axes:
            return g
        kept = [axis for axis in range(x.ndim) if axis not in self.axes]
        order = [*kept, *self.axes]
        moved = dimshuffle(x, order)
        others = ProductOfOthers()(flatten(moved, len(kept) + 1))
        others = dimshuffle(reshape(others, lengths_of(moved)), np.argsort(order).tolist())
        return self.restore_axes(g, x) * others


@dataclass(frozen=True)
class ProductOfOthers(Op):
    """For each entry, the product of the other entries along the last axis."""

    name = "product_of_others"

    def infer(self, x: Variable) -> Layout:
        return Layout(x.dtype, axes_of(x))

    def compute(self, x: Array) -> Array:
        before, after = np.ones_like(x), np.ones_like(x)
        before[..., 1:] = np.cumprod(x[..., :-1], axis=-1)
        after[..., :-1] = np.cumprod(x[..., :0:-1], axis=-1)[..., ::-1]
        return before * after

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        """d out[i] / d x[j] is the product of all but entries i and j, and 0 where i = j."""
        diagonal = eye(Length(x.ndim - 1)(x), dtype="bool")
        diagonal = patternbroadcast(diagonal, x.broadcastable[-1:] * 2)
        without_i = switch(diagonal, 1, shape_padaxis(x, -2))
        jacobian = switch(diagonal, 0, self(without_i))
        return Sum((x.ndim - 1,))(shape_padaxis(g, -1) * jacobian)

    def can_fail(self, x: Variable) -> bool:
        return False


@dataclass(frozen=True)
class _Extreme(Reduction):
    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        """The entries that tie for the result share its adjoint equally."""
        wins = eq(x, self.restore_axes(out, x))
        ties = cast(Sum(self.axes, keepdims=True)(wins), g.dtype)
        return switch(wins, self.restore_axes(g, x) / ties, 0)

    def can_fail(self, x: Variable) -> bool:
        return True  # on an empty axis


@dataclass(frozen=True)
class Max(_Extreme):
    name = "max"

    def compute(self, x: Array) -> Array:
        return x.max(self.axes, keepdims=self.keepdims)


@dataclass(frozen=True)
class Min(_Extreme):
    name = "min"

    def compute(self, x: Array) -> Array:
        return x.min(self.axes, keepdims=self.keepdims)


@dataclass(frozen=True)
class LogSumExp(Reduction):
    """log(sum(exp(x))) = m + log(sum(exp(x - m))), which cannot overflow if m is the maximum."""

    name = "logsumexp"

    def compute(self, x: Array) -> Array:
        peak = x.max(self.axes, keepdims=True, initial=-np.inf)
        peak = np.where(np.isfinite(peak), peak, 0)
        result = peak + np.log(np.exp(x - peak).sum(self.axes, keepdims=True))
        return result if self.keepdims else result.squeeze(self.axes)

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        return self.restore_axes(g, x) * exp(x - self.restore_axes(out, x))


@dataclass(frozen=True)
class _Position(Reduction):
    """Where the first extreme is. Several axes count as one, flattened."""

    def result_dtype(self, x: Variable) -> str:
        return "int64"

    def locate(self, find: Any, x: Array) -> Array:
        kept = [axis for axis in range(x.ndim) if axis not in self.axes]
        shape = [x.shape[axis] for axis in kept] + [math.prod(x.shape[k] for k in self.axes)]
        found = find(x.transpose([*kept, *self.axes]).reshape(shape), axis=-1)
        return np.expand_dims(found, self.axes) if self.keepdims else found

    def can_fail(self, x: Variable) -> bool:
        return True  # on an empty axis


@dataclass(frozen=True)
class Argmax(_Position):
    name = "argmax"

    def compute(self, x: Array) -> Array:
        return self.locate(np.argmax, x)


@dataclass(frozen=True)
class Argmin(_Position):
    name = "argmin"

    def compute(self, x: Array) -> Array:
        return self.locate(np.argmin, x)


@dataclass(frozen=True)
class AnyTrue(Reduction):
    name = "any"

    def result_dtype(self, x: Variable) -> str:
        return "bool"

    def compute(self, x: Array) -> Array:
        return x.any(self.axes, keepdims=self.keepdims)


@dataclass(frozen=True)
class AllTrue(Reduction):
    name = "all"

    def result_dtype(self, x: Variable) -> str:
        return "bool"

    def compute(self, x: Array) -> Array:
        return x.all(self.axes, keepdims=self.keepdims)
