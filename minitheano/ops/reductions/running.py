"""Running sums and products along an axis, and differences, which undo a running sum."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from minitheano.graph.elementwise import cast
from minitheano.graph.extents import axes_of
from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients, Layout, Op, Refer
from minitheano.graph.types import Array, Operand, dtype_name
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.kernels import KernelOp
from minitheano.ops.leaves.constants import known_axis
from minitheano.ops.shapes.indexing import set_subtensor
from minitheano.ops.traits import Traits


def along(x: Variable, axis: int, index: object) -> Variable:
    """`x[index]`, for any axis."""
    return x[(*[slice(None)] * axis, index)]


def on_one_axis(x: Operand, axis: int | None) -> tuple[Variable, int]:
    """The operand and the axis of a function for which, as in NumPy, no axis means flattened."""
    x = as_variable(x)
    return (x.flatten(), 0) if axis is None else (x, known_axis(axis, x.ndim, x))


def _running_dtype(dtype: Any) -> str:
    """Integers are widened to 64 bits, even where NumPy's default integer has 32."""
    return {"f": dtype_name(dtype), "u": "uint64"}.get(np.dtype(dtype).kind, "int64")


@dataclass(frozen=True, eq=False, repr=False)
class _Running(Op, Traits):
    axis: int
    never_fails = True

    def infer(self, x: Variable) -> Layout:
        return Layout(_running_dtype(x.dtype), axes_of(x))

    def compute(self, x: Array) -> Array:
        return getattr(x, self.name)(self.axis, _running_dtype(x.dtype))

    def notation(self, x: str) -> str:
        return f"{self.name}({x}, axis={self.axis})"

    def code(self, node: Apply, refer: Refer, x: str) -> str:
        if node.output.type.is_float:
            return f"np.{self.notation(x)}"
        return f"np.{self.name}({x}, axis={self.axis}, dtype=np.{node.output.dtype})"


class CumSum(_Running):
    name = "cumsum"

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        """An entry goes into its own sum and all later ones."""
        return _reversed(self(_reversed(g, self.axis)), self.axis)


class CumProd(_Running):
    name = "cumprod"

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        """out[k] = x[k] * out[k - 1] is a recurrence. Nothing divides by x, which may be 0."""
        return _carried_back(g, x, self.axis) * _delayed(out, 1, self.axis)


def recurrence(factors: Array, terms: Array, axis: int) -> Array:
    """y[k] = factors[k] * y[k - 1] + terms[k]."""
    y = np.array(terms)
    factors, steps = np.moveaxis(factors, axis, 0), np.moveaxis(y, axis, 0)
    for k in range(1, len(steps)):
        steps[k] += factors[k] * steps[k - 1]
    return y


@dataclass(frozen=True, eq=False, repr=False)
class Recurrence(KernelOp):
    axis: int

    name = "recurrence"
    kernel = recurrence

    def infer(self, factors: Variable, terms: Variable) -> Layout:
        return Layout(terms.dtype, axes_of(terms))

    def grad(self, g: Variable, y: Variable, factors: Variable, terms: Variable) -> Gradients:
        total = _carried_back(g, factors, self.axis)
        return total * _delayed(y, 0, self.axis), total


def _carried_back(g: Variable, factors: Variable, axis: int) -> Variable:
    """The whole adjoint of each step of a recurrence: a[k] = g[k] + factors[k + 1] * a[k + 1]."""
    later_factors = _delayed(_reversed(factors, axis), 0, axis)
    return _reversed(Recurrence(axis)(later_factors, _reversed(g, axis)), axis)


def _reversed(x: Variable, axis: int) -> Variable:
    return along(x, axis, slice(None, None, -1))


def _delayed(x: Variable, first: int, axis: int) -> Variable:
    """`first`, x[0], x[1] and so on, up to the length of `x`."""
    start = x.fill(cast(first, x.dtype))
    return set_subtensor(along(start, axis, slice(1, None)), along(x, axis, slice(-1)))


def cumsum(x: Operand, axis: int | None = None) -> Variable:
    """The running totals along `axis`. Without one, `x` is flattened first.

    >>> T.cumsum([1, 2, 3]).eval().tolist()
    [1, 3, 6]
    """
    x, axis = on_one_axis(x, axis)
    return CumSum(axis)(x)


def cumprod(x: Operand, axis: int | None = None) -> Variable:
    """The running products along `axis`. Without one, `x` is flattened first.

    >>> T.cumprod([2, 3, 4]).eval().tolist()
    [2, 6, 24]
    """
    x, axis = on_one_axis(x, axis)
    return CumProd(axis)(x)


def diff(x: Operand, n: int = 1, axis: int = -1) -> Variable:
    """The differences of neighbours, `n` times over.

    >>> T.extra_ops.diff([1, 4, 9]).eval().tolist()
    [3, 5]
    """
    x, axis = on_one_axis(x, axis)
    for _ in range(n):
        x = along(x, axis, slice(1, None)) - along(x, axis, slice(-1))
    return x
