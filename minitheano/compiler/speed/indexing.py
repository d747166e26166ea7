"""Speed rules for indexing, and for the gradients that it leads to."""

import numpy as np

from minitheano.compiler.speed.questions import SingleUse, is_zeros, made_by
from minitheano.graph.arithmetic import exp, plus, sub, times
from minitheano.graph.elementwise import Cast, cast
from minitheano.graph.extents import axes_of
from minitheano.graph.indexing import ARange, IncSubtensor, Subtensor
from minitheano.graph.node import Apply
from minitheano.graph.op import Layout
from minitheano.graph.reductions import Sum
from minitheano.graph.shapes import Fill, dimshuffle
from minitheano.graph.subscripts import SLOT
from minitheano.graph.types import Array
from minitheano.graph.variables import Constant, Variable
from minitheano.ops.kernels import KernelOp
from minitheano.ops.shapes.indexing import SetSubtensor
from minitheano.ops.shapes.lengths import extent_of
from minitheano.ops.traits import pattern_of


def cast_after_indexing(node: Apply, single_use: SingleUse) -> Variable | None:
    """cast(data)[rows] -> cast(data[rows]): convert the minibatch, and not the data set."""
    if isinstance(node.op, Subtensor) and (casting := made_by(node.inputs[0], Cast)):
        return casting.op(node.op(casting.inputs[0], *node.inputs[1:]))
    return None


def write_a_scalar(node: Apply, single_use: SingleUse) -> Variable | None:
    """x[...] += fill(model, c) -> x[...] += c, where the index has given `model` its shape."""
    if not isinstance(node.op, IncSubtensor | SetSubtensor):
        return None
    x, y, *indices = node.inputs
    filling = made_by(y, Fill)
    part = filling and filling.inputs[0].owner
    if filling and part and part.op == Subtensor(node.op.pattern) and filling.inputs[1].ndim == 0:
        return node.op(x, filling.inputs[1], *indices) if list(part.inputs[1:]) == indices else None
    return None


def scatter_into_the_sum(node: Apply, single_use: SingleUse) -> Variable | None:
    """a + inc_subtensor(zeros[i], g) -> inc_subtensor(a[i], g), where `grad` adds up shares.

    Only there, since adding the zeros turns -0.0 into 0.0, which a user's own sum must keep doing.
    """
    if node.op is not plus or not node.origin.backward:
        return None
    for total, share in (node.inputs, node.inputs[::-1]):
        writing = made_by(share, IncSubtensor) if single_use(share) else None
        if writing and is_zeros(writing.inputs[0]) and total.type == share.type:
            return writing.op(total, *writing.inputs[1:])
    return None


def widen_indices(node: Apply, single_use: SingleUse) -> Variable | None:
    """x[i] -> x[int64(i)] for an array i. NumPy would convert it at each use, and more slowly."""
    if not isinstance(node.op, Subtensor | IncSubtensor | SetSubtensor):
        return None
    first = 1 if isinstance(node.op, Subtensor) else 2
    indices = [
        cast(v, "int64") if v.ndim and v.dtype not in ("bool", "uint64") else v
        for v in node.inputs[first:]
    ]
    return None if (*indices,) == node.inputs[first:] else node.op(*node.inputs[:first], *indices)


def crossentropy_gradient(log_p: Array, rows: Array, labels: Array, weights: Array) -> Array:
    """The gradient of the sum of -weights * log_p[rows, labels], by the scores behind `log_p`."""
    p = np.exp(log_p)
    if len(p) == len(rows) == len(labels):  # each row has one label
        if len(p) == 1:  # as in online learning. Two numbers index far sooner than two arrays
            rows, labels = 0, labels[0]
        p[rows, labels] -= 1.0
        p *= weights
        return p
    picks = np.zeros_like(p)
    for row, label, weight in np.broadcast(rows, labels, np.ravel(weights)):
        picks[row, label] += weight
    return p * picks.sum(axis=1, keepdims=True) - picks


class _CrossentropyGradient(KernelOp):
    name = "crossentropy_gradient"
    kernel = crossentropy_gradient
    never_fails = True  # the scatter that it replaces is still checked

    def infer(self, *inputs: Variable) -> Layout:
        return Layout(inputs[0].dtype, axes_of(inputs[0]))


def softmax_with_labels(node: Apply, single_use: SingleUse) -> Variable | None:
    """The gradient of log(softmax(z))[arange(n), y] in one step: the softmax, less 1 at each label.

    `grad` builds it as g - exp(log_p) * sum(g), where g is zeros with one entry added in each row.
    """
    if node.op is not sub or not node.origin.backward:
        return None
    g, product = node.inputs
    writing, multiplying = made_by(g, IncSubtensor), made_by(product, times)
    if not writing or not multiplying or g.ndim != 2 or pattern_of(writing) != (SLOT, SLOT):
        return None
    zeros, share, rows, labels = writing.inputs
    exponential, summing = made_by(multiplying.inputs[0], exp), multiplying.inputs[1].owner
    sums_rows = summing and summing.op == Sum((1,), keepdims=True) and summing.inputs == (g,)
    if not exponential or not sums_rows or not is_zeros(zeros) or not _counts_up(rows):
        return None
    (log_p,) = exponential.inputs
    if (labels.ndim, labels.dtype) != (1, "int64") or log_p.type != g.type:
        return None
    weights = -share if share.ndim == 0 else dimshuffle(-share, 0, "x")
    return _CrossentropyGradient()(log_p, rows, labels, weights)


def _counts_up(rows: Variable) -> bool:
    """Whether `rows` is 0, 1, 2 and so on."""
    if isinstance(rows, Constant):
        return rows.ndim == 1 and np.array_equal(rows.data, np.arange(len(rows.data)))
    counting = made_by(rows, ARange)
    return counting is not None and [extent_of(v) for v in counting.inputs[::2]] == [0, 1]
