"""How a formula writes the ops that move axes about, and products and functions of matrices.

A *shuffle* is a `DimShuffle`: an op that reorders axes, or adds or drops axes of length 1.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from minitheano.graph.node import Apply
from minitheano.graph.probabilities import Softmax
from minitheano.graph.reductions import Reduction
from minitheano.graph.shapes import DimShuffle
from minitheano.graph.variables import Variable
from minitheano.ops.linalg.matrices import det
from minitheano.ops.shapes.reshaping import Flatten, Reshape
from minitheano.ops.traits import traits
from minitheano.study.maths.matrices import DOT, OUTER, TRANSPOSE, apart, dot, inverse, transposed
from minitheano.study.maths.simplify import Simplification
from minitheano.study.maths.sums import shortest
from minitheano.study.maths.terms import (
    Product,
    Term,
    algebra,
    call,
    collect,
    measure,
    multiply,
    number,
    operands_of,
    varying,
)


def shuffled(term: Term, ndim: int, order: Sequence[Any]) -> Term:
    """`term`, which stands for an array of `ndim` axes, with those axes in this `order`.

    As in `dimshuffle`, "x" is a new axis of length 1.
    """
    scale, term = apart(term)
    if operands_of(term, DimShuffle) and term.op != TRANSPOSE:  # two shuffles make one
        inner = ("x",) * (ndim - term.ndim) + term.op.order
        order = [k if k == "x" else inner[k] for k in order]
        (term,) = term.parts
        ndim = term.ndim
    missing = ndim - term.ndim  # the leading axes that the term leaves to broadcasting
    order = ["x" if k == "x" or k < missing else k - missing for k in order]
    while order[:1] == ["x"]:  # broadcasting puts these back
        del order[0]
    if order == [1, 0] and term.ndim == 2:
        term = transposed(term)
    elif order not in ([*range(term.ndim)], ["x" if b else k for k, b in enumerate(term.pattern)]):
        shape = [k == "x" or term.shape[k] for k in order]
        written = call(DimShuffle(tuple(order)), term, shape=shape)
        term = _moved_inside(term, order, written) or written
    return scale * term


def _moved_inside(term: Term, order: list[Any], written: Term) -> Term | None:
    """Another form of `written`, which is `term` shuffled, so that equal terms meet and cancel.

    (a * b)[:, None] may be shorter as a[:, None] * b[:, None], and max(z, axis=1)[:, None] is
    max(z, axis=1, keepdims=True). But the formula may have given max(z, axis=1) a name, such as m
    in a line `m = max(z, axis=1)`. Then both ways of keeping the axis are written m[:, None].
    """
    if isinstance(term, Product):
        factors = (shuffled(base, term.ndim, order) ** n for base, n in term.powers.items())
        return shortest(written, multiply(number(term.coefficient), *factors))
    inner = term.meaning or term
    if not isinstance(inner.op, Reduction) or inner.op.keepdims:
        return None
    restoring: list[Any] = [*range(inner.ndim)]
    for axis in inner.op.axes:
        restoring.insert(axis, "x")
    if order != restoring:
        return None
    kept = call(replace(inner.op, keepdims=True), *inner.parts, shape=written.shape)
    return algebra().names.setdefault(kept, written) if term.meaning else kept


def reshaping(t: Simplification, node: Apply, x: Variable, *lengths: Variable) -> Term | None:
    """A reshape or a flatten that only adds or drops axes of length 1 is a shuffle."""
    scale, array = apart(t.whole(x))
    if operands_of(array, Reshape):
        if isinstance(node.op, Flatten):
            return None
        array = array.parts[0]  # of two reshapes, only the last counts
    before, after = (
        [k for k, stretches in enumerate(pattern) if not stretches]
        for pattern in (array.pattern, node.output.broadcastable)
    )
    if len(before) != len(after):
        return None
    sources = dict(zip(after, before, strict=True))
    can_regroup = lengths and len(after) > 1  # as from 2 by 3 to 3 by 2
    if can_regroup and any(t[lengths[k]] is not measure(array, sources[k]) for k in after):
        return None
    order = [sources.get(k, "x") for k in range(node.output.ndim)]
    return shuffled(scale * array, array.ndim, order)


def any_rearrangement(t: Simplification, node: Apply, *inputs: Variable) -> Term | None:
    """(2 * x)[k] is 2 * x[k], and so for every op that only picks or moves entries."""
    return _with_scalars_in_front(t, node, 1) if traits(node.op).rearranges else None


def matrix_product(t: Simplification, node: Apply, a: Variable, b: Variable) -> Term:
    ranks = {a.ndim, b.ndim}
    if node.op == OUTER and 0 in ranks:
        return t[a] * t[b]
    if node.op == DOT and ranks <= {1, 2}:
        return dot(t.bare(a), t.whole(b))
    return _with_scalars_in_front(t, node, 2)


def _with_scalars_in_front(t: Simplification, node: Apply, count: int) -> Term:
    """The node as a call, for an op that is linear in each of its first `count` operands."""
    parts, scales = list(map(t.whole, node.inputs)), []
    for k in range(count):
        if not parts[k].is_scalar:
            scale, parts[k] = apart(parts[k])
            scales.append(scale)
    return multiply(*scales, t.called(node.output, node, parts))


def softmax(t: Simplification, node: Any, x: Variable) -> Term | None:
    """A softmax or a log-softmax. That of a matrix of one row is written as that of a vector.

    Neither changes if a constant, such as the maximum, is subtracted from a row. So it is left out.
    """
    z, op = t.bare(x), node.op
    axes = [k - x.ndim for k in op.axes]
    if min(axes, default=0) < -z.ndim:
        return None
    rest = collect(part for part in z.summands if varying(part, axes))
    kind = Softmax if isinstance(op, Softmax) else type(op)  # a subclass is written alike
    return call(kind(tuple(k + z.ndim for k in axes)), rest if rest.pattern == z.pattern else z)


def determinant(a: Term) -> Term:
    """A matrix and its transpose have the same determinant."""
    return call(det, *operands_of(a, TRANSPOSE) or [a], shape=())


def cofactors(t: Simplification, node: Apply, x: Variable) -> Term | None:
    """The gradient of det(A) is written as det(A) A⁻ᵀ."""
    a = t.whole(x)
    return determinant(a) * transposed(inverse(a)) if a.ndim == 2 else None
