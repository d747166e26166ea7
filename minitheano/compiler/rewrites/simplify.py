"""Rewrite rules that remove needless work, such as the 1 * x that `grad` builds for a product.

A rule is given a node. It returns a simpler variable with the same value, or None if it does not
apply. Below, `a -> b` means that the rule replaces a by b, and `fill(model, v)` is v repeated to
the shape of `model`.

Each rule is exact. That is why some familiar ones are absent: `x * 0` is NaN for an infinite x,
`(x + y) - y` can lose all of x, and `x + 0` turns -0.0 into 0.0.
"""

import math
from weakref import WeakKeyDictionary

from minitheano.compiler.rewrites.engine import RuleTable
from minitheano.compiler.rewrites.match import Matcher
from minitheano.graph.arithmetic import neg, plus, power, sub, times, true_div
from minitheano.graph.elementwise import cast
from minitheano.graph.extents import Axis, static_length
from minitheano.graph.indexing import Subtensor
from minitheano.graph.node import Apply
from minitheano.graph.quiet import quietly
from minitheano.graph.shapes import DimShuffle, Fill, dimshuffle, fill
from minitheano.graph.variables import Constant, Variable
from minitheano.ops.elementwise.arithmetic import sqr
from minitheano.ops.elementwise.identities import Identity
from minitheano.ops.shapes.broadcasting import Length
from minitheano.ops.shapes.lengths import extent_of
from minitheano.ops.sparse.types import is_sparse
from minitheano.ops.traits import can_fail, traits
from minitheano.transforms.batching import SameLength

SIMPLIFICATION_RULES = RuleTable()  # tried in the order of this file
LARGEST_FOLD = 10_000  # entries: a larger result is made at each call, and not kept in memory


# What `length_from_source` has found so far. `_length_sources[node][output, axis]` is the earliest
# axis in the graph that is known to be as long as that axis of that output.
_length_sources: WeakKeyDictionary[Apply, dict[tuple[int, int], Axis]] = WeakKeyDictionary()


@SIMPLIFICATION_RULES
def constant_folding(node: Apply, match: Matcher) -> Variable | None:
    """An op on constants is computed once, now."""
    values = [operand.data for operand in node.inputs if isinstance(operand, Constant)]
    if len(values) < len(node.inputs) or traits(node.op).has_effects or is_sparse(node.output):
        return None
    size = math.prod(_folded_length(extent) or 1 for extent in node.layouts[0].shape)
    if size > max(LARGEST_FOLD, sum(value.size for value in values)):
        return None
    if any(_folded_length(a) != _folded_length(b) for a, b in node.equal_lengths):
        return None  # leave the error to the call, which explains it
    try:
        return Constant(quietly(node.op.compute)(*values), type=node.output.type)
    except (ValueError, IndexError, ArithmeticError, AssertionError, MemoryError):
        return None  # this error too is left to the call


def _folded_length(extent: Axis | int | None) -> int | None:
    if isinstance(extent, Axis) and isinstance(extent.variable, Constant):
        return int(extent.variable.data.shape[extent.number])
    return static_length(extent)


@SIMPLIFICATION_RULES
def shape_entry(node: Apply, match: Matcher) -> Variable | None:
    """x.shape[k] needs no shape vector, and is a constant if the type of x tells it."""
    if not isinstance(node.op, Length | Subtensor):
        return None
    axis = extent_of(node.output)
    if not isinstance(axis, Axis):
        return None
    if static_length(axis) is not None:
        return cast(static_length(axis), "int64")
    return None if isinstance(node.op, Length) else Length(axis.number)(axis.variable)


@SIMPLIFICATION_RULES
def length_from_source(node: Apply, match: Matcher) -> Variable | None:
    """len(exp(x)) -> len(x): a length is read where it comes from, and needs no computing."""
    if not isinstance(node.op, Length):
        return None
    axis = asked = Axis(node.inputs[0], node.op.axis)
    passed = []
    while owner := axis.variable.owner:
        output, number = key = axis.variable.index, axis.number
        source = _length_sources.get(owner, {}).get(key) or owner.layouts[output].shape[number]
        if not isinstance(source, Axis):
            break
        passed.append((owner, key))
        axis = source
    for owner, key in passed:  # so that the next layer of a deep graph need not walk back as far
        _length_sources.setdefault(owner, {})[key] = axis
    return None if axis is asked else Length(axis.number)(axis.variable)


@SIMPLIFICATION_RULES
def gradient_marker(node: Apply, match: Matcher) -> Variable | None:
    """zero_grad(x) -> x, and so for other ops that only mark x. The gradients are built by now."""
    is_marker = isinstance(node.op, Identity | SameLength)
    return node.inputs[0] if is_marker and not can_fail(node) else None


@SIMPLIFICATION_RULES
def fill_that_stretches_nothing(node: Apply, match: Matcher) -> Variable | None:
    """fill(model, v) -> v, if v has the full shape already, which saves a copy."""
    if isinstance(node.op, Fill) and node.inputs[1].broadcastable == node.output.broadcastable:
        return node.inputs[1]
    return None


@SIMPLIFICATION_RULES
def fill_last(node: Apply, match: Matcher) -> Variable | None:
    """f(fill(model, v), y) -> fill(model, f(v, y)): compute on the small value, stretch later."""
    if not traits(node.op).is_elementwise or isinstance(node.op, Fill) or can_fail(node):
        return None
    for position, operand in enumerate(node.inputs):
        if filling := match.made_by(operand, Fill):
            model, value = filling.inputs
            operands = [*node.inputs[:position], value, *node.inputs[position + 1 :]]
            return fill(model, Apply(node.op, operands).output)
    return None


@SIMPLIFICATION_RULES
def fill_after_dimshuffle(node: Apply, match: Matcher) -> Variable | None:
    """fill(model, c).T -> fill(model.T, c) for a scalar c, so that `fill_last` can go on."""
    filling = match.made_by(node.inputs[0], Fill) if isinstance(node.op, DimShuffle) else None
    if filling is None:
        return None
    model, value = filling.inputs
    return fill(node.op(model), value) if value.ndim == 0 else None


@SIMPLIFICATION_RULES
def neutral_operand(node: Apply, match: Matcher) -> Variable | None:
    """1 * x, x * 1, x / 1 and x ** 1 -> x, which saves a pass over the array."""
    if node.op is times and match.is_number(node.inputs[0], 1):
        return node.inputs[1]
    if node.op in (times, true_div, power) and match.is_number(node.inputs[1], 1):
        return node.inputs[0]
    return None


@SIMPLIFICATION_RULES
def square(node: Apply, match: Matcher) -> Variable | None:
    """x ** 2 -> sqr(x), which is a product and not a general power."""
    if match.is_power(node, 2):
        return sqr(cast(node.inputs[0], node.output.dtype))
    return None


@SIMPLIFICATION_RULES
def signs(node: Apply, match: Matcher) -> Variable | None:
    """-(-x) -> x, x + (-y) -> x - y, and x - (-y) -> x + y, which saves the negation."""
    if node.op not in (neg, plus, sub):
        return None
    last = node.inputs[-1]
    negating = match.made_by(last, neg)
    if negating is None or not last.type.is_float:
        return None  # negating an integer can overflow: as an int8, -(-128) is -128
    (y,) = negating.inputs
    if node.op is neg:
        return y
    return Apply(sub if node.op is plus else plus, [node.inputs[0], y]).output


@SIMPLIFICATION_RULES
def dimshuffles(node: Apply, match: Matcher) -> Variable | None:
    """x.T.T -> x: two reorderings of axes are joined, and one that moves no axis is dropped."""
    if not isinstance(node.op, DimShuffle):
        return None
    (x,) = node.inputs
    if node.op.order == tuple(range(x.ndim)):
        return x
    if x.owner and isinstance(x.owner.op, DimShuffle):
        first = x.owner.op.order
        return dimshuffle(x.owner.inputs[0], [k if k == "x" else first[k] for k in node.op.order])
    return None
