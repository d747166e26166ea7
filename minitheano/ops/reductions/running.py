"""Running sums and products along an axis (`cumsum`, `cumprod`), and differences (`diff`).

The gradient of a running product is a *recurrence*: a sequence in which each term is computed from
the term before. So there is an op for that too.
"""

import numpy as np

from minitheano.graph.elementwise import cast
from minitheano.graph.extents import axes_of
from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients, Layout, Refer
from minitheano.graph.reductions import Sum
from minitheano.graph.types import Array, Operand
from minitheano.graph.variables import Variable
from minitheano.ops.arguments import along, on_one_axis
from minitheano.ops.kernels import AxisOp
from minitheano.ops.shapes.indexing import set_subtensor


class _Running(AxisOp):
    """What `CumSum` and `CumProd` share. Each calls the NumPy function that has its `name`.

    Integers are widened to 64 bits, as in a sum, even where NumPy's default integer has 32.
    """

    never_fails = True

    def infer(self, x: Variable) -> Layout:
        return Layout(Sum(()).result_dtype(x), axes_of(x))

    def compute(self, x: Array) -> Array:
        wide = {"f": x.dtype, "u": np.uint64}.get(x.dtype.kind, np.int64)
        return getattr(x, self.name)(self.axis, wide)

    def code(self, node: Apply, refer: Refer, x: str) -> str:
        dtype = "" if node.output.type.is_float else f", dtype=np.{node.output.dtype}"
        return f"np.{self.name}({x}, axis={self.axis}{dtype})"


class CumSum(_Running):
    name = "cumsum"

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        """x[k] is part of out[k] and all later entries, so its share is the sum of g[k:]."""
        return _reversed(self(_reversed(g, self.axis)), self.axis)


class CumProd(_Running):
    name = "cumprod"

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        """Since out[k] = x[k] * out[k - 1], the share of x[k] is out[k - 1] times out[k]'s adjoint.

        That adjoint includes what flows back from later entries. The rule never divides by x,
        because an entry of x may be 0.
        """
        return _carried_back(g, x, self.axis) * _delayed(out, 1, self.axis)


def recurrence(factors: Array, terms: Array, axis: int) -> Array:
    """y[k] = factors[k] * y[k - 1] + terms[k]."""
    y = np.array(terms)
    factors, steps = np.moveaxis(factors, axis, 0), np.moveaxis(y, axis, 0)
    for k in range(1, len(steps)):
        steps[k] += factors[k] * steps[k - 1]
    return y


class Recurrence(AxisOp):
    """The y with y[0] = terms[0] and y[k] = factors[k] * y[k - 1] + terms[k], along `axis`."""

    name = "recurrence"
    kernel = recurrence

    def infer(self, factors: Variable, terms: Variable) -> Layout:
        return Layout(terms.dtype, axes_of(terms))

    def grad(self, g: Variable, y: Variable, factors: Variable, terms: Variable) -> Gradients:
        total = _carried_back(g, factors, self.axis)
        return total * _delayed(y, 0, self.axis), total


def _carried_back(g: Variable, factors: Variable, axis: int) -> Variable:
    """The total adjoint a[k] of each term of a recurrence, including what later terms pass back.

    a[k] = g[k] + factors[k + 1] * a[k + 1], which is again a recurrence, but runs backwards.
    """
    later_factors = _delayed(_reversed(factors, axis), 0, axis)
    return _reversed(Recurrence(axis)(later_factors, _reversed(g, axis)), axis)


def _reversed(x: Variable, axis: int) -> Variable:
    return along(x, axis, slice(None, None, -1))


def _delayed(x: Variable, first: int, axis: int) -> Variable:
    """`x` shifted one place along `axis`: [a, b, c] gives [first, a, b]."""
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
    """The differences x[k + 1] - x[k] along `axis`. This is applied `n` times.

    >>> T.extra_ops.diff([1, 4, 9]).eval().tolist()
    [3, 5]
    """
    x, axis = on_one_axis(x, axis)
    for _ in range(n):
        x = along(x, axis, slice(1, None)) - along(x, axis, slice(-1))
    return x
