"""Speed rules for products."""

import math
from collections.abc import Iterable

import numpy as np

from minitheano.compiler.speed.questions import SingleUse, is_small, made_by
from minitheano.graph.arithmetic import neg, plus, times
from minitheano.graph.extents import Extent, axes_of
from minitheano.graph.node import Apply
from minitheano.graph.op import Layout, Op, Refer
from minitheano.graph.products import Dot
from minitheano.graph.reductions import Sum
from minitheano.graph.types import Array
from minitheano.graph.variables import Constant, Variable
from minitheano.ops.elementwise.arithmetic import sqr
from minitheano.ops.traits import Traits


def sum_of_squares(x: Array) -> Array:
    entries = x.ravel("K")
    return entries.dot(entries)


class _SumOfSquares(Op, Traits):
    name = "sum_of_squares"
    never_fails = True

    def infer(self, *x: Variable) -> Layout:
        return Layout(x[0].dtype, ())

    def code(self, node: Apply, refer: Refer, *x: str) -> str:
        return f"{refer(sum_of_squares, self.name)}({x[0]})"


def squares_by_dot(node: Apply, single_use: SingleUse) -> Variable | None:
    """sum(x ** 2) -> dot(x, x): one pass and no temporary. Not for float32, which sums wider."""
    is_total = isinstance(node.op, Sum) and node.output.ndim == 0 and node.output.dtype == "float64"
    if is_total and (squaring := made_by(node.inputs[0], sqr)):
        return _SumOfSquares()(*squaring.inputs)
    return None


class _RowDots(Op, Traits):
    name = "row_dots"
    never_fails = True

    def infer(self, *inputs: Variable) -> Layout:
        return Layout("float64", axes_of(inputs[0])[:-1])

    def equal_lengths(self, *inputs: Variable) -> Iterable[tuple[Extent, Extent]]:
        return zip(*map(axes_of, inputs), strict=True)

    def code(self, node: Apply, refer: Refer, *operands: str) -> str:
        return f"np.vecdot({', '.join(operands)})"


def rows_by_dot(node: Apply, single_use: SingleUse) -> Variable | None:
    """sum(a * b, axis=-1) -> vecdot(a, b): one pass and no temporary. For float64 alone."""
    if not isinstance(node.op, Sum) or node.op != Sum((node.inputs[0].ndim - 1,)):
        return None
    (product,) = node.inputs
    multiplying = made_by(product, times) if single_use(product) else None
    alike = ("float64", product.broadcastable)
    if multiplying and all((v.dtype, v.broadcastable) == alike for v in multiplying.inputs):
        return _RowDots()(*multiplying.inputs)
    return None


def scaled_dot(factor: Array, a: Array, b: Array) -> Array:
    """factor * dot(a, b), scaling whichever of the three arrays is the smallest."""
    if len(a) * b.shape[1] <= min(a.size, b.size) or not 0 < abs(factor) < math.inf:
        return factor * a.dot(b)
    return (factor * a).dot(b) if a.size < b.size else a.dot(factor * b)


class _ScaledDot(Op, Traits):
    name = "scaled_dot"
    never_fails = True

    def infer(self, *inputs: Variable) -> Layout:
        return Dot().infer(*inputs[1:])

    def equal_lengths(self, *inputs: Variable) -> Iterable[tuple[Extent, Extent]]:
        return Dot().equal_lengths(*inputs[1:])

    def code(self, node: Apply, refer: Refer, *operands: str) -> str:
        return f"{refer(scaled_dot, self.name)}({', '.join(operands)})"


def scale_inside(node: Apply, single_use: SingleUse) -> Variable | None:
    """Move a scalar factor to where it costs no pass over a large array of its own.

    rate * (dot(a, b) + decay * w) -> dot(a, rate * b) + (rate * decay) * w
    """
    if node.op is not times or not node.output.type.is_float or is_small(node.output):
        return None
    factor, x = sorted(node.inputs, key=lambda operand: operand.ndim)
    if factor.ndim > 0 or x.ndim == 0 or factor.dtype != x.dtype:
        return None
    if single_use(x) and (adding := made_by(x, plus)) and _is_moderate(factor):
        left, right = (_absorbing(factor, term, single_use) for term in adding.inputs)
        return None if left is None or right is None else left + right
    return _absorbing(factor, x, single_use)


def _absorbing(factor: Variable, term: Variable, single_use: SingleUse) -> Variable | None:
    """factor * term, if that can be had for the price of `term` alone."""
    node = term.owner if single_use(term) else None
    if node is None or any(operand.dtype != factor.dtype for operand in node.inputs):
        return None
    if node.op == Dot(1) and all(operand.ndim == 2 for operand in node.inputs):
        return _ScaledDot()(factor, *node.inputs)
    if node.op is neg:
        return -factor * node.inputs[0]
    if node.op is times and _is_moderate(factor):
        other, rest = sorted(node.inputs, key=lambda operand: operand.ndim)
        if isinstance(other, Constant) and isinstance(factor, Constant) and _is_moderate(other):
            return Constant(factor.data * other.data) * rest
    return None


def _is_moderate(factor: Variable) -> bool:
    """A constant that, times another such, can neither overflow nor vanish."""
    if not isinstance(factor, Constant) or factor.ndim > 0:
        return False
    limit = math.sqrt(np.finfo(factor.dtype).tiny)
    return bool(limit < abs(factor.data) < 1 / limit)
