"""Write a stack of rows as one matrix, so that the Jacobian of dot(W, x) is shown as `W`.

`jacobian` builds a loop, and a loop is hard to read. Its row i is a backward pass that starts from
the unit vector e = one_hot(i, n). That pass is linear, so the row is M e for some matrix M, and the
stack of all the rows is Mᵀ. M can be read off the row's formula, by differentiating it by e:

    the row               M
    e                     eye(n)
    v * e                 diag(v)
    dot(W.T, v * e)       dot(W.T, diag(v))

This looks only at the formula, so it also works for a copy of a Jacobian or a user's own loop.
"""

from contextlib import suppress

from minitheano.graph.arithmetic import switch
from minitheano.graph.indexing import IncSubtensor, Subtensor
from minitheano.graph.reductions import Sum as Total
from minitheano.ops.reductions.running import CumSum
from minitheano.study.maths.lengths import count_rows
from minitheano.study.maths.matrices import (
    DOT,
    VECTOR,
    add_products,
    apart,
    column,
    diag,
    dot,
    one_hot,
    ones,
    outer,
    transposed,
)
from minitheano.study.maths.rules.entrywise import choice
from minitheano.study.maths.terms import (
    ONE,
    ZERO,
    Product,
    Repetition,
    Sum,
    Term,
    call,
    is_zeros,
    measure,
    multiply,
    number,
    operands_of,
)

LARGEST_ROW = 400  # symbols and operations: a larger row is not turned into a matrix


class NotLinear(Exception):
    """The row is not a matrix times the unit vector, in any way that is known here."""


def as_matrix(stack: Repetition) -> Term:
    """The matrix that has these rows, or else `stack` as it is."""
    row = stack.row
    if row is ZERO or is_zeros(row):
        return call("zeros", *(measure(stack, k) for k in range(stack.ndim)), shape=stack.shape)
    with suppress(NotLinear):
        if row.size <= LARGEST_ROW:
            found = _slope(row, one_hot(stack.counter, stack.steps))
            if stack.counter not in found.free:
                return found if row.is_scalar else transposed(found)
    return stack


def _slope(term: Term, unit: Term, scale: Term = ONE) -> Term:
    """The M for which scale * term is dot(M, unit): a matrix for a vector, a vector for a scalar.

    `scale` gathers the constant factors that were met on the way down to `term`.
    """
    found = term.pattern in ((), VECTOR) and _slope_by_kind(term, unit, scale)
    if not found or found.pattern != term.pattern + VECTOR:
        raise NotLinear
    return found


def _slope_by_kind(term: Term, unit: Term, scale: Term) -> Term | None:
    counter, steps = unit.parts
    length = measure(term, 0) if term.ndim else ONE

    def of_part(part: Term, scale: Term) -> Term:
        if part.ndim < term.ndim:  # a scalar inside a vector counts for every entry
            return outer(scale * ones(length), _slope(part, unit))
        return _slope(part, unit, scale)

    if term is unit:
        return diag(scale, length)
    if counter not in term.free:  # a constant c is c * sum(unit)
        if term.is_scalar:
            return multiply(scale, term, ones(steps))
        return outer(multiply(scale, term, ones(length)), ones(steps))
    if isinstance(term, Sum):
        return add_products(*(of_part(part, scale) for part in term.parts))
    if term.op == switch and term.ndim and counter not in term.parts[0].free:
        condition, *branches = term.parts
        return _chosen(condition, [b if b is ZERO else of_part(b, scale) for b in branches])
    # What is left can be linear only if the unit vector occurs in just one part.
    varying = [part for part in term.parts if counter in part.free]
    if len(varying) != 1:
        return None
    (part,) = varying
    if isinstance(term, Product):
        return of_part(part, scale * (term / part)) if term.powers[part] == 1 else None
    found = _through_call(term, part, _slope(part, unit)) if part.ndim else None
    return found and (dot(diag(scale, length), found) if term.ndim else scale * found)


def _through_call(term: Term, v: Term, matrix: Term) -> Term | None:
    """The slope of a linear op on the vector `v`, given that the slope of `v` is `matrix`."""
    op, (first, *rest) = term.op, term.parts
    rows = measure(matrix, 0)
    if op == DOT:
        return dot(*rest if first is v else [first], matrix)
    if isinstance(op, Total):
        return dot(ones(rows), matrix)
    is_pick = isinstance(op, Subtensor) and len(op.pattern) == 1
    if first is v and is_pick and term.is_scalar:
        return dot(one_hot(rest[0] if rest else number(op.pattern[0]), rows), matrix)
    if first is v and (is_pick or isinstance(op, CumSum)):
        return _on_columns(op, matrix, *rest)
    if isinstance(op, IncSubtensor) and is_zeros(first) and rest[0] is v:
        # Adding at some places is the transpose of picking from those places.
        picking = _on_columns(Subtensor(op.pattern), diag(ONE, measure(term, 0)), *rest[1:])
        return dot(transposed(picking), matrix)
    return None


def _on_columns(op: Subtensor | CumSum, *parts: Term) -> Term:
    """An op that does to each column of a matrix what it does to a vector."""
    rows, columns = parts[0].shape
    shape = count_rows(op, parts, [isinstance(op, CumSum) and rows, columns])
    return call(op, *parts, shape=shape)


def _chosen(condition: Term, matrices: list[Term]) -> Term:
    """Take each row from the first matrix where `condition` holds, or else from the second."""
    diagonals = [
        multiply(scale, *operands_of(matrix, "diag"))
        for scale, matrix in map(apart, matrices)
        if matrix.is_scalar or matrix.is_identity or matrix.op == "diag"
    ]
    if len(diagonals) == 2 and condition.pattern == VECTOR:
        return diag(choice(condition, *diagonals), measure(condition, 0))
    return choice(column(condition), *matrices)
