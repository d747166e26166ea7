"""Rewrite rules that make products faster, such as sum(x ** 2) -> dot(x, x).

Each NumPy call makes one *pass* over its arrays, and usually makes a *temporary* array for its
result. The rules here save passes and temporaries, by using one call in place of two, or by moving
a scalar factor onto a smaller array. Two more swap a general routine of NumPy for a quicker one:
x ** 3 is computed as a product, and a triangular system is solved by substitution.
"""

import math
from collections.abc import Iterable
from itertools import permutations

import numpy as np

from minitheano.compiler.rewrites.match import Matcher, is_small
from minitheano.graph.arithmetic import neg, plus, power, sub, times
from minitheano.graph.elementwise import cast
from minitheano.graph.extents import Extent, axes_of
from minitheano.graph.node import Apply
from minitheano.graph.op import Layout, Op, Refer
from minitheano.graph.products import Dot
from minitheano.graph.reductions import Sum
from minitheano.graph.types import Array
from minitheano.graph.variables import Constant, Variable
from minitheano.messages.origin import node_from
from minitheano.ops.elementwise.arithmetic import sqr
from minitheano.ops.kernels import KernelOp
from minitheano.ops.linalg.matrices import Solve, solve
from minitheano.ops.traits import Traits


def power_by_products(node: Apply, match: Matcher) -> Variable | None:
    """x ** 3 -> x * x * x, and so on up to x ** 8. NumPy's general power is many times slower."""
    if node.op is power and node.output.type.is_float:
        for n in range(3, 9):
            if match.is_number(node.inputs[1], n):
                x = cast(node.inputs[0], node.output.dtype)
                return math.prod([x] * (n - 1), start=x)
    return None


def sum_of_squares(x: Array) -> Array:
    entries = x.ravel("K")
    return entries.dot(entries)


def narrow_sum_of_squares(x: Array) -> Array:
    """A long sum in float32 would lose digits. So runs of 256 squares are added up in 64 bits."""
    entries, left_over = x.ravel("K"), x.size % 256
    first, runs = entries[:left_over], entries[left_over:].reshape(-1, 256)
    return np.float32(np.add.reduce(np.vecdot(runs, runs), dtype=np.float64) + first.dot(first))


class _SumOfSquares(Op, Traits):
    name = "sum_of_squares"
    never_fails = True

    def infer(self, *x: Variable) -> Layout:
        return Layout(x[0].dtype, ())

    def code(self, node: Apply, refer: Refer, *x: str) -> str:
        kernel = sum_of_squares if node.output.dtype == "float64" else narrow_sum_of_squares
        return f"{refer(kernel, self.name)}({x[0]})"


def squares_by_dot(node: Apply, match: Matcher) -> Variable | None:
    """sum(x ** 2) -> dot(x, x): one pass and no temporary."""
    is_total = isinstance(node.op, Sum) and node.output.ndim == 0
    squaring = match.made_by(node.inputs[0], sqr) if is_total else None
    if squaring and node.output.dtype in ("float32", "float64"):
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


def rows_by_dot(node: Apply, match: Matcher) -> Variable | None:
    """sum(a * b, axis=-1) -> vecdot(a, b): one pass and no temporary. For float64 alone."""
    if not isinstance(node.op, Sum) or node.op != Sum((node.inputs[0].ndim - 1,)):
        return None
    (product,) = node.inputs
    multiplying = match.made_by(product, times) if match.is_single(product) else None
    alike = ("float64", product.broadcastable)
    if multiplying and all((v.dtype, v.broadcastable) == alike for v in multiplying.inputs):
        return _RowDots()(*multiplying.inputs)
    return None


def scaled_dot(factor: Array, a: Array, b: Array) -> Array:
    """factor * dot(a, b), scaling whichever of the three arrays is the smallest."""
    if len(a) * b.shape[1] <= min(a.size, b.size) or not 0 < abs(factor) < math.inf:
        return factor * a.dot(b)
    return (factor * a).dot(b) if a.size < b.size else a.dot(factor * b)


class _ScaledDot(KernelOp):
    name = "scaled_dot"
    kernel = scaled_dot
    never_fails = True

    def infer(self, *inputs: Variable) -> Layout:
        return Dot().infer(*inputs[1:])

    def equal_lengths(self, *inputs: Variable) -> Iterable[tuple[Extent, Extent]]:
        return Dot().equal_lengths(*inputs[1:])


def scale_inside(node: Apply, match: Matcher) -> Variable | None:
    """Move a scalar factor to where it costs no pass over a large array of its own.

    rate * (dot(a, b) + decay * w) -> dot(a, rate * b) + (rate * decay) * w
    """
    parts = match.scalar_and_array(node.output)
    if parts is None or is_small(node.output):
        return None
    factor, x = parts
    if match.is_single(x) and (adding := match.made_by(x, plus)) and _is_moderate(factor):
        left, right = (_absorbing(factor, term, match) for term in adding.inputs)
        return None if left is None or right is None else left + right
    return _absorbing(factor, x, match)


def decay_by_a_factor(node: Apply, match: Matcher) -> Variable | None:
    """w - (c * w + d) -> (1 - c) * w - d: one pass less in a step with weight decay.

    The rule leaves out a c so small that rounding 1 - c would lose over half of the digits of c.
    An entry of w that has overflowed stays infinite, where the written form would give NaN.
    """
    adding = match.made_by(node.inputs[1], plus) if node.op is sub else None
    if adding is None or not match.is_single(adding.output) or is_small(node.output):
        return None
    w = node.inputs[0]
    for decay, rest in permutations(adding.inputs):
        c, decayed = match.scalar_and_array(decay) or (None, None)
        is_alike = decayed is w and rest.dtype == w.dtype and match.is_single(decay)
        if is_alike and isinstance(c, Constant) and math.sqrt(np.finfo(w.dtype).eps) < c.data < 0.5:
            return Constant(1 - c.data) * w - rest
    return None


def _absorbing(factor: Variable, term: Variable, match: Matcher) -> Variable | None:
    """factor * term, if that takes no more passes over large arrays than `term` alone does."""
    node = term.owner if match.is_single(term) else None
    if node is None or any(operand.dtype != factor.dtype for operand in node.inputs):
        return None
    if node.op == Dot(1) and all(operand.ndim == 2 for operand in node.inputs):
        # A profile then charges the work to the line of the product, and not to that of the factor.
        return node_from(node.origin, _ScaledDot(), [factor, *node.inputs]).output
    if node.op is neg:
        return -factor * node.inputs[0]
    if node.op is times and _is_moderate(factor):
        other, rest = sorted(node.inputs, key=lambda operand: operand.ndim)
        if isinstance(other, Constant) and isinstance(factor, Constant) and _is_moderate(other):
            return Constant(factor.data * other.data) * rest
    return None


def _is_moderate(factor: Variable) -> bool:
    """Whether `factor` is a scalar constant whose square neither overflows nor underflows."""
    if not isinstance(factor, Constant) or factor.ndim > 0:
        return False
    limit = math.sqrt(np.finfo(factor.dtype).tiny)
    return bool(limit < abs(factor.data) < 1 / limit)


def substitute_or_solve(a: Array, b: Array) -> Array:
    """The x with a x = b. NumPy would factorise all of `a`, even if it is triangular.

    In a triangular system, half of the equations mention only half of the unknowns. So solve those
    first, and substitute the result into the others. Each half is again triangular.

    SciPy has a routine for this, but the playground (minitheano in a browser: see
    docs/playground.md) must be able to run `solve` without SciPy.
    """
    halves = slice(len(a) // 2), slice(len(a) // 2, None)
    if len(a) > 50 and 0 in (a[0, -1], a[-1, 0]):  # a small system is quick anyway
        for early, late in (halves, halves[::-1]):
            if not a[early, late].any():
                x = np.empty_like(b)
                x[early] = substitute_or_solve(a[early, early], b[early])
                x[late] = substitute_or_solve(a[late, late], b[late] - a[late, early] @ x[early])
                return x
    return np.linalg.solve(a, b)


class _SubstituteOrSolve(Solve):
    name = "substitute_or_solve"
    kernel = substitute_or_solve


def solve_by_substitution(node: Apply, match: Matcher) -> Variable | None:
    """solve(a, b) -> the same, but by substitution whenever `a` turns out to be triangular."""
    return _SubstituteOrSolve()(*node.inputs) if node.op == solve else None
