"""Rewrite rules that speed up indexing, and the gradients that it leads to.

The gradient of x[i] is `inc_subtensor(zeros[i], g)`. That op gives a copy of an array with g added
to the part [i], and `set_subtensor` gives one with that part replaced. Each of the two is a
`Write`.
"""

from itertools import permutations

from minitheano.compiler.rewrites.match import Matcher
from minitheano.graph.arithmetic import neg, plus
from minitheano.graph.elementwise import Cast, cast
from minitheano.graph.indexing import IncSubtensor, Subtensor
from minitheano.graph.node import Apply
from minitheano.graph.shapes import Fill
from minitheano.graph.variables import Variable
from minitheano.ops.shapes.indexing import SetSubtensor, Write
from minitheano.ops.traits import has_arrays, pattern_of


def cast_after_indexing(node: Apply, match: Matcher) -> Variable | None:
    """cast(data)[rows] -> cast(data[rows]): convert the minibatch, and not the data set."""
    if isinstance(node.op, Subtensor) and (casting := match.made_by(node.inputs[0], Cast)):
        return casting.op(node.op(casting.inputs[0], *node.inputs[1:]))
    return None


def write_a_scalar(node: Apply, match: Matcher) -> Variable | None:
    """x[i] += fill(y[i], c) -> x[i] += c, since NumPy broadcasts the scalar c by itself.

    `fill(y[i], c)` is an array of c in the shape of y[i], as in the gradient of y[i].sum().
    """
    if not isinstance(node.op, Write):
        return None
    x, y, *indices = node.inputs
    filling = match.made_by(y, Fill)
    if filling is None or filling.inputs[1].ndim > 0:
        return None
    model, value = filling.inputs
    while negating := match.made_by(model, neg):  # as in -log_p[rows, labels]
        (model,) = negating.inputs
    part = model.owner
    if part and part.op == Subtensor(node.op.pattern) and list(part.inputs[1:]) == indices:
        return node.op(x, value, *indices)
    return None


def scatter_into_the_sum(node: Apply, match: Matcher) -> Variable | None:
    """a + inc_subtensor(zeros[i], g) -> inc_subtensor(a[i], g), where `grad` adds up shares.

    Only there, since adding the zeros turns -0.0 into 0.0, which a user's own sum must keep doing.
    """
    if node.op is not plus or not match.in_gradient(node):
        return None
    for total, share in permutations(node.inputs):
        writing = share.owner if match.is_single(share) and total.type == share.type else None
        if writing and _adds_to_zeros(writing, match):
            return IncSubtensor(pattern_of(writing))(total, *writing.inputs[1:])
    return None


def _adds_to_zeros(node: Apply, match: Matcher) -> bool:
    """Whether `node` adds something to a part of an array of zeros.

    Setting that part comes to the same, unless the index names an entry twice. Only an index with
    an array in it can do that, as [0, 0] does.
    """
    is_like_adding = isinstance(node.op, SetSubtensor) and not has_arrays(node.inputs[2:])
    return (is_like_adding or isinstance(node.op, IncSubtensor)) and match.is_zeros(node.inputs[0])


def widen_indices(node: Apply, match: Matcher) -> Variable | None:
    """x[i] -> x[int64(i)] for an array i. NumPy would convert it at each use, and more slowly."""
    if not isinstance(node.op, Subtensor | Write):
        return None
    first = 1 if isinstance(node.op, Subtensor) else 2
    indices = tuple(map(as_wide_index, node.inputs[first:]))
    return None if indices == node.inputs[first:] else node.op(*node.inputs[:first], *indices)


def as_wide_index(index: Variable) -> Variable:
    return cast(index, "int64") if index.ndim and index.dtype not in ("bool", "uint64") else index
