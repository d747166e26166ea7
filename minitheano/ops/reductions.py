"""The ops that collapse axes. `statistics.py` has the functions that users call.

Each entry that went into a result gets a share of that result's adjoint, so every rule starts
by putting the collapsed axes back.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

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


@dataclass(frozen=True, eq=False, repr=False)
class Reduction(Op):
    axes: tuple[int, ...]
    keepdims: bool = False

    kernel: ClassVar[Callable[..., Array]]  # takes an array, axis and keepdims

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

    def compute(self, x: Array) -> Array:
        return self.kernel(x, axis=self.axes, keepdims=self.keepdims)

    def code(self, node: Apply, refer: Refer, x: str) -> str:
        return f"{refer(self.kernel, self.name)}({x}, {self.arguments()})"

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


def accumulated(ufunc: np.ufunc, x: Array, axis: Any, keepdims: bool) -> Array:
    """In 64 bits, because a float32 sum would stop growing at 2 ** 24."""
    if x.dtype.char not in "ef":
        return ufunc.reduce(x, axis, keepdims=keepdims)
    return ufunc.reduce(x, axis, np.float64, keepdims=keepdims).astype(x.dtype)


def sum_of(x: Array, axis: Any, keepdims: bool = False) -> Array:
    return accumulated(np.add, x, axis, keepdims)


def product_of(x: Array, axis: Any, keepdims: bool = False) -> Array:
    return accumulated(np.multiply, x, axis, keepdims)


def mean_of(x: Array, axis: Any, keepdims: Any = False) -> Array:
    total = np.add.reduce(x, axis, dtype=np.float64, keepdims=keepdims)
    return (total / (x.size // (total.size or 1))).astype(np.result_type(x, 1.0))


class _Accumulation(Reduction):
    def result_dtype(self, x: Variable) -> str:
        return x.dtype if x.type.is_float else "uint64" if "uint" in x.dtype else "int64"


class Sum(_Accumulation):
    name = "sum"
    kernel = staticmethod(sum_of)

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        return fill(x, self.restore_axes(g, x))

    def code(self, node: Apply, refer: Refer, x: str) -> str:
        if node.output.dtype in ("float16", "float32"):
            return super().code(node, refer, x)
        return f"np.add.reduce({x}, {self.arguments()})"


class Mean(Reduction):
    name = "mean"
    kernel = staticmethod(mean_of)

    def result_dtype(self, x: Variable) -> str:
        return x.dtype if x.type.is_float else "float64"

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        share = g / count(x, self.axes, np.result_type(g.dtype, "float32").name)
        return fill(x, self.restore_axes(share, x))

    def code(self, node: Apply, refer: Refer, x: str) -> str:
        if node.inputs[0].dtype == "float64" and len(self.axes) == 1 and x.isidentifier():
            return f"(np.add.reduce({x}, {self.arguments()}) / {x}.shape[{self.axes[0]}])"
        return super().code(node, refer, x)


class Prod(_Accumulation):
    name = "prod"
    kernel = staticmethod(product_of)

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


def product_of_others(x: Array) -> Array:
    before, after = np.ones_like(x), np.ones_like(x)
    before[..., 1:] = np.cumprod(x[..., :-1], axis=-1)
    after[..., :-1] = np.cumprod(x[..., :0:-1], axis=-1)[..., ::-1]
    return before * after


class ProductOfOthers(Op):
    """For each entry, the product of the other entries along the last axis."""

    name = "product_of_others"

    def infer(self, x: Variable) -> Layout:
        return Layout(x.dtype, axes_of(x))

    def compute(self, x: Array) -> Array:
        return product_of_others(x)

    def code(self, node: Apply, refer: Refer, x: str) -> str:
        return f"{refer(product_of_others, self.name)}({x})"

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        """d out[i] / d x[j] is the product of all but entries i and j, and 0 where i = j."""
        diagonal = eye(Length(x.ndim - 1)(x), dtype="bool")
        diagonal = patternbroadcast(diagonal, x.broadcastable[-1:] * 2)
        without_i = switch(diagonal, 1, shape_padaxis(x, -2))
        jacobian = switch(diagonal, 0, self(without_i))
        return Sum((x.ndim - 1,))(shape_padaxis(g, -1) * jacobian)

    def can_fail(self, x: Variable) -> bool:
        return False


class _Extreme(Reduction):
    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        """The entries that tie for the result share its adjoint equally."""
        wins = eq(x, self.restore_axes(out, x))
        ties = cast(Sum(self.axes, keepdims=True)(wins), g.dtype)
        return switch(wins, self.restore_axes(g, x) / ties, 0)

    def can_fail(self, x: Variable) -> bool:
        return True  # on an empty axis


class Max(_Extreme):
    name = "max"
    kernel = staticmethod(np.max)


class Min(_Extreme):
    name = "min"
    kernel = staticmethod(np.min)


def logsumexp(x: Array, axis: Any, keepdims: bool = False) -> Array:
    """log(sum(exp(x))) = m + log(sum(exp(x - m))), which cannot overflow if m is the maximum."""
    peak = x.max(axis, keepdims=True, initial=-np.inf)
    peak = np.where(np.isfinite(peak), peak, 0)
    result = peak + np.log(np.exp(x - peak).sum(axis, keepdims=True))
    return result if keepdims else result.squeeze(axis)


class LogSumExp(Reduction):
    name = "logsumexp"
    kernel = staticmethod(logsumexp)

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        return self.restore_axes(g, x) * exp(x - self.restore_axes(out, x))


def position_of(find: Any, x: Array, axis: Any, keepdims: bool) -> Array:
    axes = np.atleast_1d(axis).astype(int).tolist()
    kept = [k for k in range(x.ndim) if k not in axes]
    shape = [x.shape[k] for k in kept] + [math.prod(x.shape[k] for k in axes)]
    found = find(x.transpose(kept + axes).reshape(shape), axis=-1)
    return np.expand_dims(found, axes) if keepdims else found


def argmax_of(x: Array, axis: Any, keepdims: bool = False) -> Array:
    return position_of(np.argmax, x, axis, keepdims)


def argmin_of(x: Array, axis: Any, keepdims: bool = False) -> Array:
    return position_of(np.argmin, x, axis, keepdims)


class _Position(Reduction):
    """Where the first extreme is. Several axes count as one, flattened."""

    def result_dtype(self, x: Variable) -> str:
        return "int64"

    def can_fail(self, x: Variable) -> bool:
        return True  # on an empty axis


class Argmax(_Position):
    name = "argmax"
    kernel = staticmethod(argmax_of)


class Argmin(_Position):
    name = "argmin"
    kernel = staticmethod(argmin_of)


class AnyTrue(Reduction):
    name = "any"
    kernel = staticmethod(np.any)

    def result_dtype(self, x: Variable) -> str:
        return "bool"


class AllTrue(Reduction):
    name = "all"
    kernel = staticmethod(np.all)

    def result_dtype(self, x: Variable) -> str:
        return "bool"
