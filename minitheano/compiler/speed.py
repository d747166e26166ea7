"""The "speed" pass: what someone tuning NumPy by hand would do, as rules for any graph.

These run last, just before code is written, so no picture or formula shows their ops, and those
need no gradients. Each rule is also told which variables have a single use.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from typing import TypeAlias

import numpy as np

from minitheano.compiler.mode import Mode
from minitheano.compiler.program import Program
from minitheano.compiler.rewrites.engine import Rewriter, Rule
from minitheano.graph.arithmetic import neg, plus, switch, times
from minitheano.graph.elementwise import Cast, flat
from minitheano.graph.extents import Axis, Extent, axes_of, static_length
from minitheano.graph.indexing import IncSubtensor, Subtensor
from minitheano.graph.node import Apply
from minitheano.graph.op import Layout, Op, Refer
from minitheano.graph.products import Dot
from minitheano.graph.reductions import Sum
from minitheano.graph.shapes import Fill
from minitheano.graph.types import Array
from minitheano.graph.variables import Constant, SharedVariable, Variable
from minitheano.ops.elementwise.arithmetic import sqr
from minitheano.ops.shapes.indexing import SetSubtensor
from minitheano.ops.shapes.lengths import traced_to_a_leaf
from minitheano.ops.traits import Traits, TrustedElementwise, is_all_zero, value_inputs

SingleUse: TypeAlias = Callable[[Variable], bool]
SpeedRule: TypeAlias = Callable[[Apply, SingleUse], Variable | None]

SPEED_RULES: dict[str, SpeedRule] = {}
SMALL = 1000  # entries: below this, a call costs more than the arithmetic does


def speed_rule(rule: SpeedRule) -> SpeedRule:
    SPEED_RULES[rule.__name__] = rule
    return rule


def sped_up(program: Program, mode: Mode) -> Program:
    reads = Counter(v for node in program.toposort() for v in value_inputs(node))
    reads.update(program.results)

    def single_use(variable: Variable) -> bool:
        return sum(reads[original] for original in rewriter.originals[variable]) <= 1

    def bound(rule: SpeedRule) -> Rule:
        return lambda node: rule(node, single_use)

    rules = {
        name: bound(rule) for name, rule in SPEED_RULES.items() if mode.includes("speed", name)
    }
    rewriter = Rewriter(rules, merge=mode.includes("merge"))
    return program.through(rewriter) if rules else program


def _made_by(variable: Variable, op: Op | type[Op]) -> Apply | None:
    node = variable.owner
    return node if node and (node.op is op or type(node.op) is op) else None


@speed_rule
def cast_after_indexing(node: Apply, single_use: SingleUse) -> Variable | None:
    """cast(data)[rows] -> cast(data[rows]): convert the minibatch, and not the data set."""
    if isinstance(node.op, Subtensor) and (casting := _made_by(node.inputs[0], Cast)):
        return casting.op(node.op(casting.inputs[0], *node.inputs[1:]))
    return None


@speed_rule
def write_a_scalar(node: Apply, single_use: SingleUse) -> Variable | None:
    """x[...] += fill(model, c) -> x[...] += c, where the index has given `model` its shape."""
    if not isinstance(node.op, IncSubtensor | SetSubtensor):
        return None
    x, y, *indices = node.inputs
    filling = _made_by(y, Fill)
    part = filling and filling.inputs[0].owner
    if filling and part and part.op == Subtensor(node.op.pattern) and filling.inputs[1].ndim == 0:
        return node.op(x, filling.inputs[1], *indices) if list(part.inputs[1:]) == indices else None
    return None


@speed_rule
def scatter_into_the_sum(node: Apply, single_use: SingleUse) -> Variable | None:
    """a + inc_subtensor(zeros[i], g) -> inc_subtensor(a[i], g), where `grad` adds up shares.

    Only there, since adding the zeros turns -0.0 into 0.0, which a user's own sum must keep doing.
    """
    if node.op is not plus or not node.origin.backward:
        return None
    for total, share in (node.inputs, node.inputs[::-1]):
        writing = _made_by(share, IncSubtensor) if single_use(share) else None
        zeros = writing and _made_by(writing.inputs[0], Fill)
        if writing and zeros and _is_zero(zeros.inputs[1]) and total.type == share.type:
            return writing.op(total, *writing.inputs[1:])
    return None


def _is_zero(variable: Variable) -> bool:
    return variable.ndim == 0 and is_all_zero(variable)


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


@speed_rule
def squares_by_dot(node: Apply, single_use: SingleUse) -> Variable | None:
    """sum(x ** 2) -> dot(x, x): one pass and no temporary. Not for float32, which sums wider."""
    is_total = isinstance(node.op, Sum) and node.output.ndim == 0 and node.output.dtype == "float64"
    if is_total and (squaring := _made_by(node.inputs[0], sqr)):
        return _SumOfSquares()(*squaring.inputs)
    return None


def keep_where(mask: Array, x: Array) -> Array:
    """np.where(mask, x, 0), several times faster. It multiplies the bits, so NaN * 0 is 0 too."""
    if x.size < 512:
        return np.where(mask, x, x.dtype.type(0))
    return (x.view(f"i{x.itemsize}") * mask).view(x.dtype)


_keep_where = TrustedElementwise("keep_where", keep_where, flat)


@speed_rule
def mask_by_bits(node: Apply, single_use: SingleUse) -> Variable | None:
    """switch(c, x, 0), which every rectifier's gradient has, without a jump for each entry."""
    if node.op is not switch or node.inputs[0].dtype != "bool" or not node.output.type.is_float:
        return None
    condition, if_true, if_false = node.inputs
    for kept, other in [(if_true, if_false), (if_false, if_true)]:
        if _is_zero(other) and kept.ndim > 0 and kept.dtype == node.output.dtype:
            return Apply(_keep_where, [condition if kept is if_true else ~condition, kept]).output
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


@speed_rule
def scale_inside(node: Apply, single_use: SingleUse) -> Variable | None:
    """Move a scalar factor to where it costs no pass over a large array of its own.

    rate * (dot(a, b) + decay * w) -> dot(a, rate * b) + (rate * decay) * w
    """
    if node.op is not times or not node.output.type.is_float or _is_small(node.output):
        return None
    factor, x = sorted(node.inputs, key=lambda operand: operand.ndim)
    if factor.ndim > 0 or x.ndim == 0 or factor.dtype != x.dtype:
        return None
    if single_use(x) and (adding := _made_by(x, plus)) and _is_moderate(factor):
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


def _is_small(variable: Variable) -> bool:
    """Whether it has few entries, going by the shapes that the shared variables have now."""
    size = 1
    for axis in axes_of(variable):
        extent = traced_to_a_leaf(axis, most_steps=30)  # a guess must not cost a walk of the graph
        if isinstance(extent, Axis) and isinstance(extent.variable, SharedVariable):
            size *= extent.variable.storage.shape[extent.number]
        else:
            size *= static_length(extent) or SMALL
    return size < SMALL
