"""Matrix algebra on terms. Each function here builds its result in a short, standard form.

A vector is a column, so dot(v, A) becomes dot(A.T, v). Scalars go in front, dot(dot(A, B), v)
becomes dot(A, dot(B, v)), and dot(A, outer(u, v)) becomes outer(dot(A, u), v). Because each product
has just one form, equal products are the same term, and a sum can gather them.

The operands here must have all their axes: a vector of ones is `ones(n)`, and not the number 1.
"""

from collections import defaultdict
from collections.abc import Callable

from minitheano.graph.elementwise import Elementwise
from minitheano.graph.indexing import ARange
from minitheano.graph.products import Dot
from minitheano.graph.reductions import Sum as Total
from minitheano.graph.shapes import DimShuffle
from minitheano.ops.linalg.matrices import matrix_inverse
from minitheano.study.maths.sums import add, shortest
from minitheano.study.maths.terms import (
    ONE,
    ZERO,
    Call,
    Product,
    Sum,
    Term,
    algebra,
    call,
    is_ones,
    measure,
    multiply,
    number,
    operands_of,
    product,
)

DOT, OUTER, TRANSPOSE, COLUMN = Dot(1), Dot(0), DimShuffle((1, 0)), DimShuffle((0, "x"))
# A term's `pattern` has an entry for each axis, which is True if that axis broadcasts.
VECTOR, MATRIX = (False,), (False, False)
LARGEST_REARRANGED = 120  # symbols and operations: a larger term is not taken apart


def apart(term: Term) -> tuple[Term, Term]:
    """The scalar factors of `term`, and the other factors: 2 * s * A gives 2 * s and A."""
    scalars = {base: exponent for base, exponent in term.powers.items() if base.is_scalar}
    if not scalars and term.coefficient == 1:  # the usual case, which is worth making quick
        return ONE, term
    scale = product(term.coefficient, scalars)
    rest = product(1, term.powers | dict.fromkeys(scalars, 0))
    has_both_signs = len({part.coefficient < 0 for part in rest.summands}) == 2
    if term.coefficient < 0 and has_both_signs:  # -2 * (y - p) reads better as 2 * (p - y)
        return product(-term.coefficient, scalars), -rest
    return scale, rest


def linear(function: Callable[..., Term]) -> Callable[..., Term]:
    """For a function that is linear in each operand: f(2 * A, s * B) is 2 * s * f(A, B).

    The decorated function sees only A and B. Its results are remembered, because `dot` and
    `transposed` call each other, and would otherwise work through a long chain again and again.
    """

    def with_scalars_in_front(*operands: Term) -> Term:
        scales, arrays = zip(*map(apart, operands), strict=True)
        made, key = algebra().made, (function, arrays)
        if key not in made:
            made[key] = function(*arrays)
        return multiply(*scales, algebra().names.get(made[key], made[key]))

    return with_scalars_in_front


def counted(term: Term) -> Term | None:
    """n, if `term` is arange(n)."""
    return term.parts[1] if operands_of(term, ARange)[::2] == (ZERO, ONE) else None


def ones(length: Term) -> Term:
    return call("ones", length, shape=[length])


def one_hot(place: Term, length: Term) -> Term:
    """The unit vector with its 1 at `place`. A vector of places gives a row for each."""
    return call("one_hot", place, length, shape=[*place.shape, length])


def eye(rows: Term, columns: Term, is_square: bool = False) -> Term:
    term = call("eye", *dict.fromkeys([rows, columns]), shape=[rows, columns])
    term.is_identity |= is_square or rows is columns
    return term


def diag(v: Term, length: Term) -> Term:
    """The matrix with `v` on its diagonal. Here `v` may also be a scalar."""
    scale, v = apart(v)
    if v.pattern == VECTOR and not is_ones(v):
        return scale * call("diag", v, shape=v.shape * 2)
    return multiply(scale, v if v.pattern == (True,) else ONE, eye(length, length))


def column(v: Term) -> Term:
    """v[:, None], which as a factor scales the rows of a matrix. A scalar needs no new axis."""
    return v if v.is_scalar else call(COLUMN, v, shape=[*v.shape, True])


@linear
def outer(u: Term, v: Term) -> Term:
    return call(OUTER, u, v, shape=u.shape + v.shape)


def outer_factors(term: Term) -> tuple[Term, ...]:
    """The vectors u and v, if `term` is outer(u, v). Otherwise none."""
    return operands_of(term, OUTER) if term.pattern == MATRIX else ()


def inverse(a: Term) -> Term:
    for inner in operands_of(a, TRANSPOSE):
        return transposed(inverse(inner))
    return a.parts[0] if a.op == matrix_inverse else call(matrix_inverse, a)


@linear
def transposed(a: Term) -> Term:
    """a.T. For a product AB that is BᵀAᵀ. It moves inside other terms only if that is shorter."""
    written = call(TRANSPOSE, a, shape=a.shape[::-1])
    inside = a.size <= LARGEST_REARRANGED and _transposed_inside(a)
    if not inside or inside.pattern != written.pattern:
        return written
    return inside if a.op == DOT else shortest(inside, written)


def _transposed_inside(a: Term) -> Term | None:
    if a.op == TRANSPOSE:
        return a.parts[0]
    is_inverse_of_symmetric = a.op == matrix_inverse and transposed(*a.parts) in a.parts
    if a.op == "diag" or a.is_identity or is_inverse_of_symmetric:
        return a
    if a.op == OUTER and a.parts[0].ndim == 1:
        return outer(*a.parts[::-1])
    if any(part.pattern not in ((), MATRIX) for part in a.parts):
        return None
    if a.op == DOT:
        return dot(*map(transposed, a.parts[::-1]))
    parts = (part if part.is_scalar else transposed(part) for part in a.parts)
    if isinstance(a, Sum):
        return add(*parts)
    if isinstance(a, Product):
        return multiply(number(a.coefficient), *map(pow, parts, a.powers.values()))
    return call(a.op, *parts) if isinstance(a.op, Elementwise) else None


@linear
def dot(a: Term, b: Term) -> Term:
    if (a.pattern, b.pattern) == (VECTOR, MATRIX):
        return dot(transposed(b), a)
    found = {a.pattern, b.pattern} <= {VECTOR, MATRIX} and _shorter_product(a, b)
    # A result whose entries all cancel has lost its axes, and so cannot be used.
    if found and found.pattern == a.pattern[:-1] + b.pattern[1:]:
        return found
    return call(DOT, a, b, shape=a.shape[:-1] + b.shape[1:])


def _shorter_product(a: Term, b: Term) -> Term | None:
    if a.is_identity or b.is_identity:
        return b if a.is_identity else a
    if a.pattern == VECTOR:
        return _inner_product(a, b)
    if a.op == "diag" and b.pattern == VECTOR:
        return a.parts[0] * b
    if a.op == b.op == "diag":
        return diag(multiply(*a.parts, *b.parts), measure(a, 1))
    if max(a.size, b.size) > LARGEST_REARRANGED:
        return None
    if outer_factors(b):  # A (u vᵀ) is (A u) vᵀ
        u, v = b.parts
        return outer(dot(a, u), v)
    if outer_factors(a):  # (u vᵀ) B is u (vᵀ B)
        u, v = a.parts
        return u * dot(v, b) if b.pattern == VECTOR else outer(u, dot(v, b))
    if _is_matrix_times(a, MATRIX):  # (A B) C is A (B C)
        return dot(a.parts[0], dot(a.parts[1], b))
    head, *tail = operands_of(b, DOT) or [b]
    if head.pattern == MATRIX and inverse(a) is head:  # A (A⁻¹ B) is B
        return tail[0] if tail else diag(ONE, measure(a, 1))
    return dot(dot(a, head), *tail) if a.op == head.op == "diag" else None


def _inner_product(u: Term, v: Term) -> Term | None:
    if is_ones(u) or is_ones(v):
        return call(Total((0,)), v if is_ones(u) else u, shape=())
    if Call(DOT, v, u, shape=()).key in algebra().made:  # uᵀ v is vᵀ u, so reuse the earlier form
        return call(DOT, v, u, shape=())
    matrix, *rest = operands_of(u, DOT) or [u]
    if matrix.op == TRANSPOSE and u.size <= LARGEST_REARRANGED:  # (Aᵀ x)ᵀ v is xᵀ (A v)
        return dot(*rest, dot(*matrix.parts, v))
    return None


def _is_matrix_times(term: Term, *patterns: tuple[bool, ...]) -> bool:
    """Whether `term` is dot(A, b), for a matrix A and a b that has one of these patterns."""
    return term.op == DOT and term.parts[0].pattern == MATRIX and term.parts[1].pattern in patterns


def add_products(*terms: Term) -> Term:
    """The sum, with A x + B x as (A + B) x and A x + A y as A (x + y), where that is shorter."""
    best = add(*terms)
    for side in (1, 0):
        scale, total = apart(best)
        if isinstance(total, Sum) and total.size <= LARGEST_REARRANGED:
            best = shortest(best, scale * _joined(total, side))
    return best


def _joined(total: Term, side: int) -> Term:
    """Join the products whose operand on one `side` (0 for left, 1 for right) is the same."""
    # For each common operand, the summands that have it, each with what remains of that summand.
    groups: dict[tuple[Term, int], dict[Term, Term]] = defaultdict(dict)
    for part in total.parts:
        scale, rest = apart(part)
        if _is_matrix_times(rest, VECTOR, MATRIX):
            groups[rest.parts[side], part.ndim][part] = scale * rest.parts[1 - side]
    replaced: dict[Term, Term] = {}
    for (common, _), members in groups.items():
        first, *later = members
        others = add(*members.values())
        if later and others.pattern == members[first].pattern:
            replaced |= dict.fromkeys(later, ZERO)
            replaced[first] = dot(others, common) if side else dot(common, others)
    return add(*(replaced.get(part, part) for part in total.parts))
