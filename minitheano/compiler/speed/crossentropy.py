"""The gradient of a softmax with its cross-entropy, in one step: the softmax, less the target.

`grad` builds that gradient in two steps. The cost gives `log_p` an adjoint g, and the rule of the
log-softmax turns that into g - exp(log_p) * sum(g). The two rewrite rules here find that
expression, read the targets off g, and put one op in its place.
"""

import numpy as np

from minitheano.compiler.rewrites.match import Matcher
from minitheano.graph.arithmetic import exp, sub, times
from minitheano.graph.indexing import ARange, IncSubtensor
from minitheano.graph.node import Apply
from minitheano.graph.reductions import Sum, sum_of
from minitheano.graph.shapes import dimshuffle
from minitheano.graph.subscripts import SLOT
from minitheano.graph.types import Array
from minitheano.graph.variables import Constant, Variable
from minitheano.ops.kernels import KernelOp
from minitheano.ops.shapes.lengths import extent_of
from minitheano.ops.traits import pattern_of


def crossentropy_gradient(log_p: Array, rows: Array, labels: Array, weights: Array) -> Array:
    """The gradient of the sum of -weights * log_p[rows, labels], by the scores behind `log_p`."""
    p = np.exp(log_p)
    if len(p) == len(rows) == len(labels):  # each row has one label
        if len(p) == 1:  # as in online learning. Indexing by numbers is quicker than by arrays
            rows, labels = 0, labels[0]
        p[rows, labels] -= 1.0
        p *= weights
        return p
    picks = np.zeros_like(p)
    for row, label, weight in np.broadcast(rows, labels, np.ravel(weights)):
        picks[row, label] += weight
    return p * picks.sum(axis=1, keepdims=True) - picks


def gradient_for_targets(log_p: Array, targets: Array, weight: Array) -> Array:
    """The gradient of the sum of -weight * targets * log_p, by the scores behind `log_p`."""
    p = np.exp(log_p)
    p *= sum_of(targets, axis=1, keepdims=True)  # 1 for a row that is one-hot
    p -= targets
    p *= weight
    return p


class _Gradient(KernelOp):
    name = "crossentropy_gradient"
    never_fails = True  # what it replaces is still checked


class _GradientForLabels(_Gradient):
    kernel = crossentropy_gradient


class _GradientForTargets(_Gradient):
    kernel = gradient_for_targets


def softmax_with_labels(node: Apply, match: Matcher) -> Variable | None:
    """The gradient of a cross-entropy with labels is softmax - one_hot: one op computes that.

    The cost is log_p[arange(n), labels]. So g is zeros, with one entry added in each row.
    """
    log_p = _log_softmax_behind(node, match)
    writing = None if log_p is None else match.made_by(node.inputs[0], IncSubtensor)
    if writing is None or pattern_of(writing) != (SLOT, SLOT):
        return None
    zeros, share, rows, labels = writing.inputs
    is_one_per_row = _counts_up(rows, match) and (labels.ndim, labels.dtype) == (1, "int64")
    if not is_one_per_row or not match.is_zeros(zeros):
        return None
    weights = -share if share.ndim == 0 else dimshuffle(-share, 0, "x")
    return _GradientForLabels()(log_p, rows, labels, weights)


def softmax_with_targets(node: Apply, match: Matcher) -> Variable | None:
    """The gradient of a cross-entropy with targets is softmax - targets: one op computes that.

    The cost is targets * log_p, as with one-hot rows. So g is a scalar times the targets.
    """
    log_p = _log_softmax_behind(node, match)
    parts = None if log_p is None else match.scalar_and_array(node.inputs[0])
    if parts is None:
        return None
    factor, targets = parts
    return _GradientForTargets()(log_p, targets, -factor)


def _log_softmax_behind(node: Apply, match: Matcher) -> Variable | None:
    """The matrix `log_p`, if `node` is g - exp(log_p) * sum(g) in a gradient, with sums by row."""
    if node.op is not sub or not match.in_gradient(node) or node.output.ndim != 2:
        return None
    g, product = node.inputs
    multiplying = match.made_by(product, times)
    if multiplying is None:
        return None
    exponential, summing = match.made_by(multiplying.inputs[0], exp), multiplying.inputs[1].owner
    sums_rows = summing and summing.op == Sum((1,), keepdims=True) and summing.inputs == (g,)
    if exponential and sums_rows and exponential.inputs[0].type == g.type:
        return exponential.inputs[0]
    return None


def _counts_up(rows: Variable, match: Matcher) -> bool:
    """Whether `rows` is 0, 1, 2 and so on. [False, True] is not, though it equals [0, 1]."""
    if rows.dtype != "int64":
        return False
    if isinstance(rows, Constant):
        return rows.ndim == 1 and np.array_equal(rows.data, np.arange(len(rows.data)))
    counting = match.made_by(rows, ARange)
    return counting is not None and [extent_of(v) for v in counting.inputs[::2]] == [0, 1]
