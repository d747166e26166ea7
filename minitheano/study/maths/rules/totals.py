"""How a formula writes sums and means over axes, and the norms that are built from sums."""

from typing import Any

from minitheano.graph.arithmetic import abs_
from minitheano.graph.extents import Axis
from minitheano.graph.node import Apply
from minitheano.graph.probabilities import Softmax
from minitheano.graph.reductions import Mean, Sum
from minitheano.graph.variables import Variable
from minitheano.ops.elementwise.arithmetic import root
from minitheano.ops.elementwise.functions import sqrt
from minitheano.study.maths.matrices import DOT, MATRIX, VECTOR, apart, dot, ones, outer_factors
from minitheano.study.maths.simplify import Simplification
from minitheano.study.maths.terms import (
    ONE,
    ZERO,
    Number,
    Term,
    call,
    measure,
    multiply,
    number,
    operands_of,
)

Axes = tuple[int, ...]


def total(t: Simplification, node: Any, x: Variable) -> Term:
    """A sum or a mean. Scalar factors go in front, and some sums can be worked out."""
    op, is_sum = node.op, isinstance(node.op, Sum)
    lengths = [t.length(Axis(x, k)) for k in op.axes]
    if t[x].is_scalar:  # all the entries are equal
        return multiply(t[x], *lengths) if is_sum else t[x]
    keeps_unit_axes = op.keepdims and t.shows_unit_axes and not node.origin.backward
    scale, term = apart(t.whole(x) if keeps_unit_axes else t.bare(x))
    missing = x.ndim - term.ndim  # leading axes of length 1, over which there is nothing to add
    axes = tuple(k - missing for k in op.axes if k >= missing)
    keepdims = keeps_unit_axes or (op.keepdims and len(axes) < term.ndim)
    if not axes:
        return scale * term
    for known_sum in KNOWN_SUMS if is_sum else ():
        if found := known_sum(term, axes, keepdims):
            return scale * found
    shape = [k in axes or n for k, n in enumerate(term.shape) if keepdims or k not in axes]
    found = call(type(op)(axes, keepdims), term, shape=shape)
    found.summed_lengths = lengths[-len(axes) :]
    return scale * found


def _trace(term: Term, axes: Axes, keepdims: bool) -> Term | None:
    return call("trace", *term.parts, shape=()) if term.op == "diagonal" and not keepdims else None


def _probabilities(term: Term, axes: Axes, keepdims: bool) -> Term | None:
    """Each row of a softmax or of a one_hot adds up to 1, so the sum of g * softmax(z) is g.

    That needs every other factor, here g, to be constant along the row.
    """
    if axes == (term.ndim - 1,) and (keepdims or term.pattern == VECTOR):
        match [(base, n) for base, n in term.powers.items() if not base.pattern[-1]]:
            case [(p, 1)] if p.op in ("one_hot", Softmax((p.ndim - 1,))):
                return term / p
    return None


def _deviations(term: Term, axes: Axes, keepdims: bool) -> Term | None:
    """The entries of x - mean(x) add up to 0."""
    if len(term.summands) != 2 or len(axes) != term.ndim:
        return None
    other, scaled = sorted(term.parts, key=lambda part: part.ndim)
    scale, x = apart(scaled)
    return ZERO if scale * call(Mean(axes), x, shape=()) is -other else None


def _weighted_outer(term: Term, axes: Axes, keepdims: bool) -> Term | None:
    """The rows of outer(u, v) * M add up to u * dot(M, v), and its columns to v * dot(u, M)."""
    outer = next((base for base, n in term.powers.items() if outer_factors(base) and n == 1), None)
    if outer is None or keepdims:
        return None
    weights = term / outer
    u, v = outer.parts[::-1] if axes == (0,) else outer.parts
    if weights is ONE:
        totals = dot(ones(measure(v, 0)), v)
    elif weights.pattern == MATRIX:
        totals = dot(v, weights) if axes == (0,) else dot(weights, v)
    else:
        return None
    if len(axes) == 1:
        return u * totals
    return None if totals.is_scalar else dot(u, totals)


KNOWN_SUMS = [_trace, _probabilities, _deviations, _weighted_outer]


def norm(radicand: Term, degree: Number) -> Term | None:
    """The root of this degree as a norm, if `radicand` is dot(x, x) or sum(abs(x) ** degree)."""
    if not radicand.is_scalar:
        return None
    if degree == 2 and len(set(operands_of(radicand, DOT))) == 1:
        x = radicand.parts[0]
    elif operands_of(radicand, Sum):
        (summand,) = radicand.parts
        x = multiply(*summand.powers)
        if x**degree is not summand or (degree % 2 and x.op != abs_):
            return None
        (x,) = operands_of(x, abs_) or [x]
    else:
        return None
    if degree != 2 and x.ndim > 1:  # the p-norm of a matrix means something else
        return None
    term = call("norm", x, *[number(degree)] * (degree != 2), shape=())
    term.root_of = radicand, degree
    return term


def root_of_norm(t: Simplification, node: Apply, x: Variable, p: Variable) -> Term | None:
    """`root` is the last step of `x.norm(p)`. A norm along one axis is written as a root."""
    radicand, degree = t[x], t[p].value
    if not degree or degree == 1:
        return radicand if degree else None
    term = norm(radicand, degree) or (
        call(sqrt, radicand) if degree == 2 else call(root, radicand, t[p])
    )
    term.root_of = radicand, degree
    return term
