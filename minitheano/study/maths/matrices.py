"""Matrix algebra on terms: each function here builds its result in a short, standard form.

A vector is a column, so dot(v, A) is dot(A.T, v). Scalars go in front, products lean to the right,
and an outer product is outermost. With one form for each product, like terms can be collected.
All operands are whole: they have every one of their axes.
"""

from fractions import Fraction
from functools import cached_property

from minitheano.graph.extents import Axis
from minitheano.graph.indexing import ARange, IncSubtensor, Subtensor
from minitheano.graph.probabilities import Softmax
from minitheano.graph.products import Dot
from minitheano.graph.reductions import Sum as Total
from minitheano.graph.shapes import DimShuffle
from minitheano.graph.subscripts import SLOT
from minitheano.ops.elementwise.logic import minimum
from minitheano.ops.linalg.matrices import matrix_inverse
from minitheano.ops.nnet.activations import LogSoftmax
from minitheano.ops.reductions.running import CumSum
from minitheano.ops.shapes.broadcasting import Length
from minitheano.ops.shapes.joining import Concatenate
from minitheano.ops.shapes.reshaping import Flatten
from minitheano.study.maths.terms import (
    Call,
    Product,
    Repetition,
    Sum,
    Symbol,
    Term,
    is_entrywise,
    is_negative,
    is_ones,
    operands_of,
    split,
    summands,
    value_of,
)
from minitheano.study.maths.translate import ShapedTranslation

DOT, OUTER, TRANSPOSE, COLUMN = Dot(1), Dot(0), DimShuffle((1, 0)), DimShuffle((0, "x"))
REVERSAL = Subtensor(((None, None, -1),))
VECTOR, MATRIX = (False,), (False, False)
LARGEST_REARRANGED = 120  # symbols and operations: a larger term is not taken apart


class Matrices(ShapedTranslation):
    @cached_property
    def _known(self) -> dict[tuple[Term, ...], Term]:
        """The transposes and products so far. Each calls the other, and would do so over again."""
        return {}

    @cached_property
    def identities(self) -> set[Term]:
        """The terms eye(n, m) for which n is m, or is taken to be because of a trace."""
        return set()

    def apart(self, term: Term) -> tuple[Term, Term]:
        """The scalar factors of `term`, and the others."""
        coefficient, powers = split(term)
        scalars = {base: exponent for base, exponent in powers.items() if base.is_scalar}
        others = {base: exponent for base, exponent in powers.items() if not base.is_scalar}
        rest = self.algebra.product(Fraction(1), others)
        if coefficient < 0 and len({split(part)[0] < 0 for part in summands(rest)}) == 2:
            coefficient, rest = -coefficient, self.algebra.negate(rest)  # -(y - p) is p - y
        return self.algebra.product(coefficient, scalars), rest

    def length(self, axis: Axis) -> Term:
        term = super().length(axis)
        if isinstance(term, Call) and isinstance(term.op, Length):
            (array,) = term.parts
            if not isinstance(array, Symbol):
                return self.measure(array, term.op.axis - len(array.pattern))
        return term

    def measure(self, term: Term, axis: int) -> Term:
        """The length of an axis of `term`, which is counted from the end: -1 is the last."""
        while not isinstance(term, Symbol):
            if (
                lengths := operands_of(term, "eye")
                or operands_of(term, "ones")
                or operands_of(term, "zeros")
            ):
                return lengths[max(axis, -len(lengths))]
            if axis == -1 and operands_of(term, "one_hot"):
                return term.parts[1]
            if isinstance(term, Repetition) and -axis <= len(term.row.pattern) and not term.states:
                inside = self.measure(term.row, axis)
                if term.counter not in inside.free:
                    return inside
            if (
                isinstance(term, Repetition)
                and term.is_stack
                and -axis == len(term.pattern)
                and not term.stop
            ):
                return term.steps
            if (count := self.counted(term)) and _is_length(count):
                return count
            if operands_of(term, "diagonal"):
                sides = [self.measure(term.parts[0], k) for k in (-2, -1)]
                return sides[0] if sides[0] is sides[1] else self.algebra.call(minimum, sides, ())
            if isinstance(term, Call) and term.op == Concatenate(0) and -axis == len(term.pattern):
                return self.algebra.add(*(self.measure(part, axis) for part in term.parts))
            if -axis == len(term.pattern) and (rows := self.rows_of(term)) is not None:
                return self.algebra.number(len(rows))
            if operands_of(term, Flatten(1)):
                (array,) = term.parts
                return self.algebra.multiply(
                    *(self.measure(array, -1 - k) for k in range(len(array.pattern)))
                )
            if operands_of(term, IncSubtensor) or operands_of(term, REVERSAL):
                term = term.parts[0]
            elif operands_of(term, TRANSPOSE):
                term, axis = term.parts[0], -3 - axis
            elif _keeps_columns(term) and axis == -1:
                term = term.parts[0]
            elif operands_of(term, "diag"):
                term, axis = term.parts[0], -1
            elif operands_of(term, OUTER) and len(term.pattern) == 2:
                term, axis = term.parts[axis], -1
            elif operands_of(term, DOT) and term.parts[0].pattern == MATRIX:
                is_rows = axis == -len(term.pattern)
                term, axis = (term.parts[0], -2) if is_rows else (term.parts[1], axis)
            elif is_entrywise(term) or _is_like(term):
                having = [p for p in term.parts if len(p.pattern) >= -axis and not p.pattern[axis]]
                if not having:
                    return self.algebra.one
                term = min(having, key=lambda part: (len(part.free), part.size))
            else:
                return self.algebra.call(Length(len(term.pattern) + axis), [term], ())
        return self.length(Axis(term.variable, term.variable.ndim + axis))

    def rows_of(self, term: Term) -> range | None:
        """The rows that `term` takes, if it is a slice in which all is a known number."""
        if not isinstance(term, Call) or not isinstance(term.op, Subtensor):
            return None
        if [type(entry) for entry in term.op.pattern] != [tuple]:
            return None
        array, *slots = term.parts
        numbers = [value_of(n) for n in (self.measure(array, -len(array.pattern)), *slots)]
        known = [int(n) for n in numbers if n is not None]
        if len(known) < len(numbers):
            return None
        length, *bounds = known
        start, stop, step = (bounds.pop(0) if k == SLOT else k for k in term.op.pattern[0])
        return None if step == 0 else range(length)[start:stop:step]

    def counted(self, term: Term) -> Term | None:
        """n, if `term` is arange(n)."""
        bounds = operands_of(term, ARange)
        return bounds[1] if bounds[::2] == (self.algebra.zero, self.algebra.one) else None

    def ones(self, length: Term) -> Term:
        return self.algebra.call("ones", [length], VECTOR)

    def eye(self, rows: Term, columns: Term, is_square: bool = False) -> Term:
        term = self.algebra.call("eye", [rows] if rows is columns else [rows, columns], MATRIX)
        if is_square or rows is columns:
            self.identities.add(term)
        return term

    def diag(self, v: Term, length: Term) -> Term:
        """The matrix with `v` on its diagonal. Here `v` may be a scalar."""
        scale, v = self.apart(v)
        if v.pattern == VECTOR and not is_ones(v):
            return self.algebra.multiply(scale, self.algebra.call("diag", [v], MATRIX))
        return self.algebra.multiply(
            scale, v if v.pattern == (True,) else self.algebra.one, self.eye(length, length)
        )

    def outer(self, u: Term, v: Term) -> Term:
        (first, u), (second, v) = self.apart(u), self.apart(v)
        product = self.algebra.call(OUTER, [u, v], u.pattern + v.pattern)
        return self.algebra.multiply(first, second, product)

    def transposed(self, a: Term) -> Term:
        if (a,) not in self._known:
            self._known[a,] = self._transposed(a)
        return self._known[a,]

    def _transposed(self, a: Term) -> Term:
        scale, a = self.apart(a)
        written = self.algebra.call(TRANSPOSE, [a], a.pattern[::-1])
        inside = self._transposed_inside(a) if a.size <= LARGEST_REARRANGED else None
        if inside is None or inside.pattern != written.pattern:
            return self.algebra.multiply(scale, written)
        is_standard = inside.size <= written.size or operands_of(a, DOT)
        return self.algebra.multiply(scale, inside if is_standard else written)

    def _transposed_inside(self, a: Term) -> Term | None:
        algebra = self.algebra
        if operands_of(a, TRANSPOSE):
            return a.parts[0]
        if operands_of(a, "diag") or a in self.identities:
            return a
        if operands_of(a, matrix_inverse) and self.transposed(a.parts[0]) is a.parts[0]:
            return a
        if operands_of(a, OUTER) and len(a.parts[0].pattern) == 1:
            return self.outer(*a.parts[::-1])
        if any(part.pattern not in ((), MATRIX) for part in a.parts):
            return None
        if operands_of(a, DOT):
            return self.dot(*map(self.transposed, a.parts[::-1]))
        if not is_entrywise(a):
            return None
        parts = [part if part.is_scalar else self.transposed(part) for part in a.parts]
        if isinstance(a, Call):
            return algebra.call(a.op, parts, a.pattern)
        if isinstance(a, Sum):
            return algebra.add(*parts)
        coefficient, powers = split(a)
        factors = map(algebra.power, parts, powers.values())
        return algebra.multiply(algebra.number(coefficient), *factors)

    def inverse(self, a: Term) -> Term:
        if operands_of(a, TRANSPOSE):
            return self.transposed(self.inverse(a.parts[0]))
        if operands_of(a, matrix_inverse):
            return a.parts[0]
        return self.algebra.call(matrix_inverse, [a], a.pattern)

    def dot(self, a: Term, b: Term) -> Term:
        if (a, b) not in self._known:
            self._known[a, b] = self._dot(a, b)
        return self._known[a, b]

    def _dot(self, a: Term, b: Term) -> Term:
        (first, a), (second, b) = self.apart(a), self.apart(b)
        if (a.pattern, b.pattern) == (VECTOR, MATRIX):
            return self.algebra.multiply(first, second, self.dot(self.transposed(b), a))
        pattern = a.pattern[:-1] + b.pattern[1:]
        is_plain = {a.pattern, b.pattern} <= {VECTOR, MATRIX}
        product = self._shorter_product(a, b) if is_plain else None
        if product is None or product.pattern != pattern:  # as when all its entries cancel
            product = self.algebra.call(DOT, [a, b], pattern)
        return self.algebra.multiply(first, second, product)

    def _shorter_product(self, a: Term, b: Term) -> Term | None:
        multiply = self.algebra.multiply
        if a in self.identities or b in self.identities:
            return b if a in self.identities else a
        if a.pattern == VECTOR:
            return self._inner_product(a, b)
        if operands_of(a, "diag") and b.pattern == VECTOR:
            return multiply(a.parts[0], b)
        if operands_of(a, "diag") and operands_of(b, "diag"):
            return self.diag(multiply(*a.parts, *b.parts), self.measure(a, -1))
        if max(a.size, b.size) > LARGEST_REARRANGED:
            return None
        if operands_of(b, OUTER) and b.parts[0].pattern == VECTOR:
            return self.outer(self.dot(a, b.parts[0]), b.parts[1])
        if operands_of(a, OUTER) and a.parts[0].pattern == VECTOR:
            rest = self.dot(a.parts[1], b)
            return multiply(a.parts[0], rest) if rest.is_scalar else self.outer(a.parts[0], rest)
        if [part.pattern for part in operands_of(a, DOT)] == [MATRIX, MATRIX]:
            return self.dot(a.parts[0], self.dot(a.parts[1], b))
        head, *tail = operands_of(b, DOT) or [b]
        if head.pattern == MATRIX and self.inverse(a) is head:
            return tail[0] if tail else self.diag(self.algebra.one, self.measure(a, -1))
        if tail and operands_of(a, "diag") and operands_of(head, "diag"):
            return self.dot(self.dot(a, head), tail[0])
        return None

    def _inner_product(self, u: Term, v: Term) -> Term | None:
        if is_ones(u) or is_ones(v):
            return self.algebra.call(Total((0,)), [v if is_ones(u) else u], ())
        if swapped := self.algebra.made(DOT, [v, u], ()):
            return swapped
        matrix, *rest = operands_of(u, DOT) or [u]
        if operands_of(matrix, TRANSPOSE) and u.size <= LARGEST_REARRANGED:  # (Aᵀ x)ᵀ v is xᵀ A v
            return self.dot(rest[0], self.dot(matrix.parts[0], v))
        return None

    def add(self, *terms: Term) -> Term:
        """The sum, with A x + B x as (A + B) x and A x + A y as A (x + y), if that is shorter."""
        best = self.algebra.add(*terms)
        for side in (1, 0):
            scale, total = self.apart(best)
            if isinstance(total, Sum) and total.size <= LARGEST_REARRANGED:
                factored = self.algebra.multiply(scale, self._factored(total, side))
                best = min(best, factored, key=lambda term: term.size)
        return best

    def _factored(self, total: Term, side: int) -> Term:
        """Join the products that have the same operand on one `side`."""
        groups: dict[tuple[Term, int], list[tuple[Term, Term]]] = {}
        for part in total.parts:
            scale, product = self.apart(part)
            operands = operands_of(product, DOT)
            if (
                operands
                and operands[0].pattern == MATRIX
                and operands[1].pattern in (VECTOR, MATRIX)
            ):
                other = self.algebra.multiply(scale, operands[1 - side])
                groups.setdefault((operands[side], len(part.pattern)), []).append((part, other))
        parts = dict(zip(total.parts, total.parts, strict=True))
        for (common, _), members in groups.items():
            joined = self.algebra.add(*(other for _, other in members))
            if len(members) > 1 and joined.pattern == members[0][1].pattern:
                parts |= {part: self.algebra.zero for part, _ in members}
                pair = (joined, common) if side else (common, joined)
                parts[members[0][0]] = self.dot(*pair)
        return self.algebra.add(*parts.values())


def _is_length(term: Term) -> bool:
    """Whether it is made of lengths in such a way that it cannot be negative."""
    if operands_of(term, minimum) or (isinstance(term, Product) and not is_negative(term)):
        return all(map(_is_length, term.parts))
    return bool(operands_of(term, Length))


def _is_like(term: Term) -> bool:
    """Whether it is a call that has the shape of its operand."""
    return any(
        operands_of(term, op)
        for op in ("ones_like", "zeros_like", matrix_inverse, Softmax, LogSoftmax, CumSum)
    )


def _keeps_columns(term: Term) -> bool:
    """Whether it is some rows of a matrix."""
    if (
        not isinstance(term, Call)
        or not isinstance(term.op, Subtensor)
        or len(term.op.pattern) != 1
    ):
        return False
    return term.pattern == term.parts[0].pattern == MATRIX and all(
        k.is_scalar for k in term.parts[1:]
    )
