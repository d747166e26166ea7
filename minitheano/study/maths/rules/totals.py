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
from minitheano.study.maths.matrices import DOT, MATRIX, apart, dot, ones, outer_factors
from minitheano.study.maths.simplify import Simplification
from minitheano.study.maths.sums import EXPANSIONS, add, multiplied_out, shortest
from minitheano.study.maths.terms import (
    ONE,
    Number,
    Term,
    call,
    measure,
    multiply,
    number,
    operands_of,
    product,
    varying,
)

Lengths = dict[int, Term]  # the length of each axis to sum over, with the axes counted from the end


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
    if not axes:
        return scale * term
    are_leading = axes[-1] < len(axes)  # then broadcasting puts the summed axes back
    keepdims = keeps_unit_axes or (op.keepdims and not are_leading)
    if is_sum and not keepdims:
        if term.op == "diagonal":
            return scale * call("trace", *term.parts, shape=())
        if found := _weighted_outer(term, axes):
            return scale * found
    own = {k - x.ndim: n for k, n in zip(op.axes, lengths, strict=True) if k >= missing}
    if is_sum and (keepdims or are_leading):
        found = _worked_out(term, own, keepdims)
        if found.ndim <= node.output.ndim:  # a factor that is taken out may keep a summed axis
            return scale * found
    return scale * _sum_and_mean(term, own, keepdims)[not is_sum]


def _sum_and_mean(term: Term, lengths: Lengths, keepdims: bool) -> tuple[Term, Term]:
    """The terms sum(term) and mean(term), over the axes of `lengths`, which have N entries.

    Each gets a note, `joins`, about the other. So a later product sum(term) / N is written
    mean(term), and N * mean(term) is written sum(term).
    """
    axes, count = tuple(k + term.ndim for k in lengths), multiply(*lengths.values())
    shape = [k in axes or n for k, n in enumerate(term.shape) if keepdims or k not in axes]
    total, mean = (call(kind(axes, keepdims), term, shape=shape) for kind in (Sum, Mean))
    total.summed_lengths = mean.summed_lengths = [*lengths.values()]
    total.joins, mean.joins = (ONE / count, mean), (count, total)
    return total, mean


def _worked_out(term: Term, lengths: Lengths, keepdims: bool, depth: int = EXPANSIONS) -> Term:
    """The sum of `term`, by three laws. Here c is constant along the axes, which have N entries.

        sum(c * x) = c * sum(x), and so sum(c) = N * c
        sum(softmax(z)) = sum(one_hot(y)) = 1
        sum(x + y) = sum(x) + sum(y), if the result is shorter

    So the deviations x - mean(x) add up to 0, and so does softmax(z) - one_hot(y).
    """
    factors = {base: n for base, n in term.powers.items() if varying(base, lengths)}
    rest = product(1, factors)
    scale = product(term.coefficient, term.powers | dict.fromkeys(factors, 0))
    own = {k: lengths[k] for k in varying(rest, lengths)}
    scale = multiply(scale, *(n for k, n in lengths.items() if k not in own))
    if not own:
        return scale
    for k in own:
        if rest.op in (Softmax((k + rest.ndim,)), k == -1 and "one_hot"):
            return multiply(scale, *own.values()) / own[k]
    best, _ = _sum_and_mean(rest, own, keepdims)
    parts = multiplied_out(rest.meaning or rest)
    if depth and parts != [rest]:
        best = shortest(best, add(*(_worked_out(p, own, keepdims, depth - 1) for p in parts)))
    return scale * best


def _weighted_outer(term: Term, axes: tuple[int, ...]) -> Term | None:
    """The rows of outer(u, v) * M add up to u * dot(M, v), and its columns to v * dot(u, M)."""
    outer = next((base for base, n in term.powers.items() if outer_factors(base) and n == 1), None)
    if outer is None:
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
