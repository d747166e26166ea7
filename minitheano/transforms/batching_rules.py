"""The batching rules of `vmap`: one for each family of ops. Read batching.py first.

A rule receives the node for one example, and the operands that its inputs have become. At least
one of these is a *batch*: it has one more axis, in front. The others are the same for all examples.
The rule returns the batch of the node's output, or None if it cannot handle these operands.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..graph.elementwise import Cast, Elementwise, cast
from ..graph.indexing import IncSubtensor, Subtensor, arange
from ..graph.node import Apply
from ..graph.probabilities import Softmax
from ..graph.products import Dot
from ..graph.reductions import Reduction
from ..graph.shapes import DimShuffle, Fill, Shape, dimshuffle, fill
from ..graph.subscripts import SLOT, Pattern, fill_slots
from ..graph.variables import Variable
from .helpers import Marker


def is_batch(new: Variable, old: Variable) -> bool:
    """Whether `new`, which `old` has become, is a batch, and not one value for all examples."""
    return new.ndim > old.ndim


def padded(batch: Variable, ndim: int) -> Variable:
    """`batch`, with axes of length 1 put in front of each example's own, until that has `ndim`.

    Broadcasting lines axes up from the end. To add a number to a vector in each of n examples, the
    batch of numbers must have the shape (n, 1), so that its n meets the n of the vectors' (n, 3).
    """
    missing = ndim + 1 - batch.ndim
    return dimshuffle(batch, [0, *["x"] * missing, *range(1, batch.ndim)]) if missing else batch


def repeated(value: Variable, batch: Variable) -> Variable:
    """The batch in which every example is `value`, with as many examples as `batch` has."""
    one_entry_each = batch.sum(list(range(1, batch.ndim)))  # only its shape matters
    return fill(padded(one_entry_each, value.ndim), value)


def as_batches(node: Any, operands: Sequence[Variable]) -> list[Variable]:
    """`operands`, each of them made a batch if it is not one yet."""
    pairs = list(zip(operands, node.inputs, strict=True))
    batch = next(new for new, old in pairs if is_batch(new, old))
    return [new if is_batch(new, old) else repeated(new, batch) for new, old in pairs]


def elementwise(node: Any, *operands: Variable) -> Variable:
    """Broadcasting does the work: an operand that is no batch stretches over all the examples."""
    pairs = zip(operands, node.inputs, strict=True)
    lined_up = [padded(new, node.output.ndim) if is_batch(new, old) else new for new, old in pairs]
    return Apply(node.op, lined_up).output


def along_axes(node: Any, x: Variable) -> Variable:
    """A sum, a softmax and the like: axis k of an example is axis k + 1 of the batch."""
    return replace(node.op, axes=tuple(axis + 1 for axis in node.op.axes))(x)


def shuffle(node: Any, x: Variable) -> Variable:
    return dimshuffle(x, [0, *("x" if axis == "x" else axis + 1 for axis in node.op.order)])


def shape(node: Any, x: Variable) -> Variable:
    """All the examples have the same shape, so this result is no batch."""
    return x.shape[1:]


def marker(node: Any, *operands: Variable) -> Variable:
    """A `Marker` gives its first operand unchanged, so it takes a batch as it takes one example."""
    return node.op(*operands)


def product(node: Any, a: Variable, b: Variable) -> Variable:
    """Matrix times vector, for many vectors, is one product of two matrices."""
    depth, (one_a, one_b) = node.op.depth, node.inputs
    kept_a, kept_b = one_a.ndim - depth, one_b.ndim - depth  # the axes that are not summed over
    if not is_batch(b, one_b):
        return node.op(a, b)  # the axis of examples is just one more axis that `a` keeps
    if not is_batch(a, one_a):  # swap the factors, so that the batch comes first
        b = dimshuffle(b, [0, *range(1 + depth, b.ndim), *range(1, 1 + depth)])
        a = dimshuffle(a, [*range(kept_a, a.ndim), *range(kept_a)])
        swapped = node.op(b, a)
        return dimshuffle(swapped, [0, *range(1 + kept_b, swapped.ndim), *range(1, 1 + kept_b)])
    # Two batches: write the product out, as multiplying and then summing.
    terms = dimshuffle(a, [*range(a.ndim), *["x"] * kept_b]) * padded(b, one_a.ndim + kept_b)
    summed = list(range(1 + kept_a, 1 + one_a.ndim))
    return cast(terms.sum(summed), node.output.dtype) if summed else terms


def read(node: Any, x: Variable, *indices: Variable) -> Variable | None:
    """x[i] for each example is xs[:, i] if i is the same for all, and else xs[arange(n), i]."""
    if (found := batched_subscript(node, x, indices)) is None:
        return None
    pattern, indices, order = found
    part = Subtensor(pattern)(x, *indices)
    return part if order == sorted(order) else dimshuffle(part, order)


def write(node: Any, *operands: Variable) -> Variable | None:
    """The rule for `IncSubtensor`, which gives a copy of x with y added to the part x[i].

    Each example gets its own copy of x. The subscript for the batch is the same as in `read`.
    """
    one_x, one_y, *one_indices = node.inputs
    reading = Subtensor(node.op.pattern)(one_x, *one_indices).owner
    (x, y, *_), indices = as_batches(node, operands), operands[2:]
    if (found := batched_subscript(reading, x, indices)) is None:
        return None
    pattern, indices, order = found
    if one_y.ndim == operands[1].ndim == 0:  # one number goes to all the places
        y = operands[1]
    else:
        y = dimshuffle(padded(y, len(order) - 1), np.argsort(order).tolist())
        y = fill(Subtensor(pattern)(x, *indices), y)
    return replace(node.op, pattern=pattern)(x, y, *indices)


def batched_subscript(
    reading: Any, x: Variable, indices: Sequence[Variable]
) -> tuple[Pattern, tuple[Variable, ...], list[int]] | None:
    """The pattern and the indices that do for all examples what the node `reading` does for one.

    The third result is the order that turns the axes which NumPy gives into those of a batch. A
    *pattern* is what stands in the brackets, with SLOT for each variable: see graph/subscripts.py.
    This is bookkeeping for NumPy's rules of indexing, and can be read last.
    """
    pattern, (one_x, *one_indices) = reading.op.pattern, reading.inputs
    axes = list(range(1 + reading.output.ndim))
    if not any(index.ndim for index in indices):
        return ((None, None, None), *pattern), tuple(indices), axes

    # A slice or a mask that differs by example may select another number of entries in each.
    items, pairs = fill_slots(pattern, indices), list(zip(indices, one_indices, strict=True))
    bounds = [b for s in items if isinstance(s, slice) for b in (s.start, s.stop, s.step)]
    if any(is_batch(new, old) and (old.dtype == "bool" or new in bounds) for new, old in pairs):
        return None

    # The arrays in a subscript broadcast together, and give the result a *block* of `depth` axes.
    # The block takes their `place` if they stand side by side, and otherwise comes first.
    depth = max(1 if old.dtype == "bool" else old.ndim for old in one_indices)
    picks = [k for k, item in enumerate(items) if isinstance(item, int | Variable)]
    before, after = pattern[: picks[0]], pattern[picks[-1] + 1 :]
    place = reading.output.ndim - depth - len(after) if Ellipsis in before else len(before)
    if len(before) + len(picks) + len(after) < len(pattern):
        place = 0

    lined_up = tuple(padded(new, depth) if is_batch(new, old) else new for new, old in pairs)
    if not is_batch(x, one_x):  # the axis of examples is then the first of the block
        return pattern, lined_up, [place, *axes[:place], *axes[place + 1 :]]
    block, others = axes[1 : 1 + depth], axes[1 + depth :]
    rows = padded(arange(x.shape[0]), depth)
    return (SLOT, *pattern), (rows, *lined_up), [0, *others[:place], *block, *others[place:]]


# The rules, by the classes of op that they serve.
RULES: dict[Any, Callable[..., Variable | None]] = {
    (Elementwise, Cast, Fill): elementwise,
    (Reduction, Softmax): along_axes,
    DimShuffle: shuffle,
    Shape: shape,
    Marker: marker,
    Dot: product,
    Subtensor: read,
    IncSubtensor: write,
}
