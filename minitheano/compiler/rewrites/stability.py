"""Rules that swap a formula for an equal one that does not overflow or round to nothing.

A *rule* here looks at one node, and returns an equal expression or None. It asks `match` how the
operands were computed: see `match.py`. For example, `match.behind_moves(v)` looks past *moves*,
which are ops such as a transpose, a reshape or indexing. It gives the variable behind them, and a
function `moved` that applies them again.

The same table serves twice. `function` applies it to values. `grad` consults it as it walks
backwards, and differentiates the stable form in place of the one that was written, so nobody has to
recognise an unstable formula in its much larger derivative. `match.values_only` is True in the
first use, so a rule that asks for it is never applied by `grad`.

One rule can lead to another: log(1 - sigmoid(z)) becomes log1p(-sigmoid(z)), and that becomes
-softplus(z).
"""

from itertools import permutations
from typing import Any

from minitheano.compiler.rewrites.engine import RuleTable
from minitheano.compiler.rewrites.match import Matcher, in_place_of
from minitheano.graph.arithmetic import abs_, exp, log, neg, plus, sub, times, true_div
from minitheano.graph.extents import Axis, Extent, axes_of, static_length
from minitheano.graph.indexing import IncSubtensor, Subtensor
from minitheano.graph.node import Apply
from minitheano.graph.probabilities import Softmax
from minitheano.graph.products import Dot
from minitheano.graph.reductions import Mean, Sum
from minitheano.graph.shapes import DimShuffle
from minitheano.graph.variables import Variable
from minitheano.ops.elementwise.arithmetic import inv, root, sqr
from minitheano.ops.elementwise.functions import expm1, log1p, sqrt
from minitheano.ops.linalg.matrices import Det, slogdet
from minitheano.ops.nnet.activations import LogSoftmax, LogsToWeigh, sigmoid, softplus
from minitheano.ops.reductions.kinds import LogSumExp, Max
from minitheano.ops.shapes.reshaping import padded_to
from minitheano.ops.traits import traits
from minitheano.transforms.rewriting import Rule

STABILITY_RULES = RuleTable()  # tried in the order of this file


@STABILITY_RULES
def log_of_sigmoid(node: Apply, match: Matcher) -> Variable | None:
    """log(sigmoid(z)) -> -softplus(-z), which stays finite when sigmoid(z) rounds to 0."""
    if node.op is log and (z := _sigmoid_argument(node.inputs[0], match)):
        return -softplus(-z)
    return None


@STABILITY_RULES
def log_of_one_minus_sigmoid(node: Apply, match: Matcher) -> Variable | None:
    """log1p(-sigmoid(z)) -> -softplus(z), which stays finite when sigmoid(z) rounds to 1."""
    if (
        node.op is log1p
        and (p := match.argument(node.inputs[0], neg))
        and (z := logit_of(p, match))
    ):
        return -softplus(z)
    return None


@STABILITY_RULES
def log_of_softmax(node: Apply, match: Matcher) -> Variable | None:
    """log(softmax(z)) -> z - logsumexp(z), which stays finite when a probability rounds to 0."""
    if node.op is not log:
        return None
    p, moved = match.behind_moves(node.inputs[0])
    softmax = _in_standard_form(p, softmax_by_hand, match)
    if softmax and isinstance(softmax.op, Softmax):
        return moved(LogSoftmax(softmax.op.axes)(*softmax.inputs))
    return None


@STABILITY_RULES
def weighted_log_softmax(node: Apply, match: Matcher) -> Variable | None:
    """target * logsoftmax(z) -> 0, and not NaN, where the target is 0 and z is -infinity.

    Programs set z to -infinity to rule a class out. Only the value needs this rule: the gradient is
    finite as written.
    """
    if node.op is times and match.values_only:
        for weights, logs in permutations(node.inputs):
            source = match.made_by(match.behind_moves(logs)[0], LogSoftmax)
            is_full_size = logs.broadcastable == node.output.broadcastable
            if source and is_full_size and weights.ndim > 0:
                return weights * LogsToWeigh()(logs, weights)
    return None


@STABILITY_RULES
def dot_with_one_entry(node: Apply, match: Matcher) -> Variable | None:
    """dot(v, a) -> v[k] * a[k], where `grad` has built v from zeros and the one entry v[k].

    That is the gradient of dot(a, x)[k], as in each row of a Jacobian. The other rows of `a` then
    cost no time, and an infinite entry among them does not turn into 0 * infinity, which is NaN.
    """
    if node.op != Dot(1) or not (match.values_only and match.in_gradient(node)):
        return None
    for v, a in permutations(node.inputs):
        writing: Any = match.made_by(v, IncSubtensor) if (v.ndim, a.ndim) == (1, 2) else None
        if writing and len(writing.op.pattern) == 1:
            zeros, entry, *indices = writing.inputs
            row = Subtensor(writing.op.pattern)(a if v is node.inputs[0] else a.T, *indices)
            if row.ndim == 1 and match.is_zeros(zeros):
                return entry * row
    return None


@STABILITY_RULES
def log_of_exp(node: Apply, match: Matcher) -> Variable | None:
    """log(exp(x)) -> x, which stays finite when exp(x) overflows or rounds to 0."""
    return match.argument(node.inputs[0], exp) if node.op is log else None


@STABILITY_RULES
def log_of_sum_of_exp(node: Apply, match: Matcher) -> Variable | None:
    """log(sum(exp(x))) -> logsumexp(x), which takes the largest x out before exp can overflow."""
    return _log_of_total(node.inputs[0], match) if node.op is log else None


@STABILITY_RULES
def maximum_around_logsumexp(node: Apply, match: Matcher) -> Variable | None:
    """max(z) + logsumexp(z - max(z)) -> logsumexp(z), which takes the maximum out by itself.

    The gradient then has no terms for the maximum, which would only cancel. And if every z is
    -infinity, the result is -infinity, where z - max(z) would be NaN.
    """
    for peak, rest in permutations(node.inputs) if node.op is plus else ():
        total = _in_standard_form(rest, log_of_sum_of_exp, match)
        if total and isinstance(total.op, LogSumExp):
            z = _before_shift(total.inputs[0], total.op.axes, match)
            if z and _is_maximum(peak, z, Max(total.op.axes, total.op.keepdims), match):
                return total.op(z)
    return None


@STABILITY_RULES
def maximum_inside_softmax(node: Apply, match: Matcher) -> Variable | None:
    """softmax(z - max(z)) -> softmax(z), which also takes the maximum out by itself."""
    if isinstance(node.op, Softmax | LogSoftmax):
        z = _before_shift(node.inputs[0], node.op.axes, match)
        return z and node.op(z)
    return None


def _before_shift(shifted: Variable, axes: tuple[int, ...], match: Matcher) -> Variable | None:
    """The z for which `shifted` is z - max(z), with the maximum taken over `axes`."""
    parts = match.operands(shifted, sub)
    is_shift = parts and _is_maximum(parts[1], parts[0], Max(axes, keepdims=True), match)
    return parts[0] if is_shift else None


def _is_maximum(peak: Variable, z: Variable, wanted: Max, match: Matcher) -> bool:
    """Whether `peak` broadcasts as `wanted(z)` does. It may be written z.max(axis=1)[:, None]."""
    node, aligned = _reduction_behind(peak, match)
    if not (node and isinstance(node.op, Max) and node.op.axes == wanted.axes):
        return False
    if not match.same(node.inputs[0], z):
        return False
    _, expected = _reduction_behind(wanted(*node.inputs), match)
    return [1] * (len(expected) - len(aligned)) + aligned == expected


@STABILITY_RULES
def log_of_exp_over_sum(node: Apply, match: Matcher) -> Variable | None:
    """log(exp(a) / sum(exp(x))) -> a - logsumexp(x), where a holds some entries of x."""
    if node.op is log and (parts := match.operands(node.inputs[0], true_div)):
        top, bottom = match.argument(parts[0], exp), _log_of_total(parts[1], match)
        return top - bottom if top and bottom else None
    return None


@STABILITY_RULES
def log_of_det(node: Apply, match: Matcher) -> Variable | None:
    """log(det(a)) and log(abs(det(a))) -> slogdet(a), which is finite where det(a) overflows."""
    if node.op is not log:
        return None
    inside_abs = match.argument(node.inputs[0], abs_)
    determinant, moved = match.behind_moves(inside_abs or node.inputs[0])
    source = match.made_by(determinant, Det)
    if source is None:
        return None
    sign, log_size = slogdet(*source.inputs)
    return moved(log_size if inside_abs else log(sign) + log_size)  # log(-1) is NaN, as it must be


@STABILITY_RULES
def log_of_one_plus(node: Apply, match: Matcher) -> Variable | None:
    """log(1 + x) -> log1p(x), which keeps the digits of a tiny x."""
    if node.op is log and (x := match.added_to(node.inputs[0], 1)):
        return log1p(x)
    return None


@STABILITY_RULES
def log_of_one_plus_exp(node: Apply, match: Matcher) -> Variable | None:
    """log1p(exp(x)) -> softplus(x), which is just x where exp(x) would overflow."""
    if node.op is log1p and (x := match.argument(node.inputs[0], exp)):
        return softplus(x)
    return None


@STABILITY_RULES
def exp_minus_one(node: Apply, match: Matcher) -> Variable | None:
    """exp(x) - 1 -> expm1(x), which keeps the digits of a tiny x."""
    u = match.added_to(node.output, -1) if node.op in (plus, sub) else None
    if u and (x := match.argument(u, exp)):
        return expm1(x)
    return None


@STABILITY_RULES
def one_minus_exp(node: Apply, match: Matcher) -> Variable | None:
    """1 - exp(x) -> -expm1(x), for the same reason."""
    is_one_minus = node.op is sub and match.is_number(node.inputs[0], 1, beside=node.inputs[1])
    if is_one_minus and (x := match.argument(node.inputs[1], exp)):
        return -expm1(x)
    return None


@STABILITY_RULES
def sigmoid_by_hand(node: Apply, match: Matcher) -> Variable | None:
    """c / (1 + exp(u)) -> c * sigmoid(-u), and exp(u) / (1 + exp(u)) -> sigmoid(u)."""
    if node.op is true_div:
        top, bottom = node.inputs
    elif node.op is inv or match.is_power(node, -1):
        top, bottom = None, node.inputs[0]
    else:
        return None
    exponential = match.added_to(bottom, 1)
    if exponential is None or (u := match.argument(exponential, exp)) is None:
        return None
    if top is None or match.is_number(top, 1, beside=bottom):
        return sigmoid(-u)
    if (above := match.argument(top, exp)) and match.same(above, u):
        return sigmoid(u)
    return top * sigmoid(-u)


@STABILITY_RULES
def softmax_by_hand(node: Apply, match: Matcher) -> Variable | None:
    """exp(z) / sum(exp(z)) -> softmax(z), which takes the largest z out first."""
    if node.op is not true_div or (z := match.argument(node.inputs[0], exp)) is None:
        return None
    top, bottom = node.inputs
    summing, aligned = _reduction_behind(padded_to(bottom, top.ndim), match)
    if summing is None or not isinstance(summing.op, Sum):
        return None

    # The numerator must be the terms of that sum, transposed at most.
    (terms,) = summing.inputs
    order: tuple[Any, ...] = tuple(range(top.ndim))
    shuffle: Any = match.made_by(top, DimShuffle)
    if shuffle and not match.same(top, terms):
        top, order = shuffle.inputs[0], shuffle.op.order
    if not match.same(top, terms):
        return None

    # And each entry must be divided by the sum that it is part of, not by that of another row.
    is_single = [k == "x" or k in summing.op.axes or terms.broadcastable[k] for k in order]
    expected = [1 if single else Axis(terms, k) for k, single in zip(order, is_single, strict=True)]
    axes = tuple(position for position, single in enumerate(is_single) if single)
    return Softmax(axes)(z) if aligned == expected else None


@STABILITY_RULES
def norm_by_hand(node: Apply, match: Matcher) -> Variable | None:
    """sqrt(sum(x ** 2)) -> root(sum(x ** 2), 2), whose gradient at zero is 0 and not NaN."""
    if node.op is not sqrt and not match.is_power(node, 0.5):
        return None
    total = node.inputs[0]
    return root(in_place_of(total, node.output), 2) if _adds_up_squares(total, match) else None


def _adds_up_squares(total: Variable, match: Matcher) -> bool:
    """Whether `total` is sum(x ** 2), dot(x, x), x ** 2 + y ** 2 or the like."""
    terms, seen = [total], set()
    while terms:
        node = match.owner(terms.pop())
        if node is None:
            return False
        if node.op is plus or isinstance(node.op, Sum | Mean):
            terms += [] if node in seen else node.inputs
            seen.add(node)
        elif node.op is times or (node.op == Dot(1) and node.output.ndim == 0):
            if not match.same(*node.inputs):
                return False
        elif _base_of_square(node, match) is None:
            return False
    return True


@STABILITY_RULES
def square_of_norm(node: Apply, match: Matcher) -> Variable | None:
    """root(total, 2) ** 2 -> total, which is smooth at zero although the root is not."""
    norm = _base_of_square(node, match)
    parts = () if norm is None else match.operands(norm, root)
    return parts[0] if parts and match.is_number(parts[1], 2) else None


def _base_of_square(node: Apply, match: Matcher) -> Variable | None:
    """The x for which `node` is x ** 2, however that was written."""
    if node.op is sqr or match.is_power(node, 2):
        return node.inputs[0]
    return node.inputs[0] if node.op is times and node.inputs[0] is node.inputs[1] else None


def _reduction_behind(total: Variable, match: Matcher) -> tuple[Apply | None, list[Extent]]:
    """The node that computed `total` before any reshaping, and where each axis comes from.

    For sum(e, axis=1).dimshuffle(0, "x") that is the sum, and the axes [axis 0 of e, 1].
    """
    extents: list[Extent] = list(axes_of(total))
    while node := match.owner(total):
        layout = node.layouts[total.index if node is total.owner else 0]
        earlier = dict(zip(axes_of(total), layout.shape, strict=True))
        extents = [earlier.get(e) if isinstance(e, Axis) else e for e in extents]
        if not traits(node.op).rearranges:
            break
        total = node.inputs[0]
    return node, [1 if static_length(extent) == 1 else extent for extent in extents]


def _in_standard_form(variable: Variable, by_hand: Rule, match: Matcher) -> Apply | None:
    """The node that computes `variable`, once the rule `by_hand` has been tried on it.

    For example, 1 / (1 + exp(-z)) gives a node for sigmoid(z). This is needed because `grad` meets
    log(p) before it meets p, so p has not been rewritten yet.
    """
    node = match.owner(variable)
    standard = by_hand(node, match) if node else None
    return in_place_of(standard, variable).owner if standard else node


def _log_of_total(total: Variable, match: Matcher, sums_left: int = 4) -> Variable | None:
    """log(total) without exp, if `total` is a sum of exponentials, or a sum of such sums."""
    source, moved = match.behind_moves(total)
    summing: Any = match.made_by(source, Sum)
    if sums_left == 0 or summing is None:
        return None
    (terms,) = summing.inputs
    logs = match.argument(terms, exp) or _log_of_total(terms, match, sums_left - 1)
    return moved(LogSumExp(summing.op.axes, summing.op.keepdims)(logs)) if logs else None


def logit_of(p: Variable, match: Matcher) -> Variable | None:
    """The z for which `p` is sigmoid(z), or None. For p = 1 - sigmoid(u), that is -u."""
    if z := _sigmoid_argument(p, match):
        return z
    minus_q = match.added_to(p, 1)
    if minus_q and (q := match.argument(minus_q, neg)) and (z := _sigmoid_argument(q, match)):
        return -z
    return None


def _sigmoid_argument(p: Variable, match: Matcher) -> Variable | None:
    source, moved = match.behind_moves(p)
    node = _in_standard_form(source, sigmoid_by_hand, match)
    z = match.argument(node.output, sigmoid) if node and len(node.outputs) == 1 else None
    return moved(z) if z else None
