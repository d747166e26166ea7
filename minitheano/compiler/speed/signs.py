"""Rewrite rules for the minus signs and the scalar factors that `grad` scatters over a graph.

Each costs a pass over an array. So it is moved outwards, until a sum or another scalar absorbs it
at no cost: -a + b becomes b - a.

One such step is not quite exact. For a = 1 and b = -1, -a - b is 0.0 but -(a + b) is -0.0, and
dividing by those gives inf and -inf. So such a step is taken only where the sign of a zero means
nothing: in a gradient, in the operand of an exp, and in a sum over an axis, as in Theano.
"""

from minitheano.compiler.rewrites.match import Matcher
from minitheano.compiler.rewrites.simplify import signs
from minitheano.graph.arithmetic import exp, neg, plus, sub, times, true_div
from minitheano.graph.elementwise import cast
from minitheano.graph.node import Apply
from minitheano.graph.reductions import Mean, Sum
from minitheano.graph.variables import Constant, Variable
from minitheano.ops.nnet.activations import sigmoid, softplus


def _negated(variable: Variable, match: Matcher) -> Variable | None:
    """The x for which `variable` is -x. None for integers, whose negation can overflow."""
    node = match.made_by(variable, neg)
    return node.inputs[0] if node and variable.type.is_float else None


def cancel_signs(node: Apply, match: Matcher) -> Variable | None:
    """-(-x) -> x, -(c * x) -> (-c) * x, -a + b -> b - a, and so on: each saves a negation."""
    if (simpler := signs(node, match)) is not None:
        return simpler
    if node.op is plus and (a := _negated(node.inputs[0], match)):
        return node.inputs[1] - a
    if node.op is sub and match.in_gradient(node):
        return _minus_a_sum(node.output, match)
    if node.op in (exp, sigmoid, softplus):
        inner = _negated(node.inputs[0], match)
        if total := _minus_a_sum(inner or node.inputs[0], match):
            return node.op(-total if inner else total)
    if node.op is neg and node.output.type.is_float:
        (x,) = node.inputs
        if isinstance(x, Constant) and x.ndim == 0:
            return Constant(-x.data)
        if match.is_single(x) and (parts := match.scalar_and_array(x)):
            return -parts[0] * parts[1]
        dividing = match.made_by(x, true_div) if match.is_single(x) else None
        if dividing and isinstance(dividing.inputs[0], Constant) and x.ndim == 0:
            return -cast(dividing.inputs[0], x.dtype) / dividing.inputs[1]
    return None


def _minus_a_sum(difference: Variable, match: Matcher) -> Variable | None:
    """-(a + b), if `difference` is -a - b."""
    node = match.made_by(difference, sub)
    a = _negated(node.inputs[0], match) if node else None
    return -(a + node.inputs[1]) if node and a else None


def minus_outwards(node: Apply, match: Matcher) -> Variable | None:
    """(-a) * b -> -(a * b): a minus moves outwards, where it may cancel or meet a smaller array.

    Likewise (-a) * (-b) -> a * b, the same for /, and sum(-a) -> -sum(a).
    """
    if isinstance(node.op, Sum | Mean):
        x = _negated(node.inputs[0], match)
        return -node.op(x) if x else None
    if node.op not in (times, true_div):
        return None
    if all(both := [_negated(operand, match) for operand in node.inputs]):
        return node.op(*both)
    for position, operand in enumerate(node.inputs):
        is_full_size = operand.broadcastable == node.output.broadcastable
        costs_no_more = is_full_size and match.is_single(operand)
        is_worth_it = operand.ndim > 0 and (costs_no_more or match.in_gradient(node))
        if is_worth_it and (x := _negated(operand, match)):
            return -node.op(*node.inputs[:position], x, *node.inputs[position + 1 :])
    return None


def factor_outwards(node: Apply, match: Matcher) -> Variable | None:
    """(c * a) * b -> c * (a * b), and c * a + c * b -> c * (a + b), to multiply by c only once.

    This regroups arithmetic, so it applies only in a gradient.
    """
    if not match.in_gradient(node) or node.op not in (times, plus, sub):
        return None
    if any(v.ndim == 0 or v.dtype != node.output.dtype for v in node.inputs):
        return None
    left, right = (match.scalar_and_array(v) if match.is_single(v) else None for v in node.inputs)
    if node.op is times:
        if left and left[1].broadcastable == node.output.broadcastable:
            return left[0] * (left[1] * node.inputs[1])
        return None
    if left is None or right is None:
        return None
    if left[0] is right[0]:
        return left[0] * node.op(left[1], right[1])
    if _negated(left[0], match) is right[0] or _negated(right[0], match) is left[0]:
        return left[0] * (sub if node.op is plus else plus)(left[1], right[1])
    return None
