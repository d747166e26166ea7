"""School algebra on terms: collect, cancel, multiply out and factor, to find a short form.

These are the laws of real numbers, where x / x is 1 and x * 0 is 0. Floats do not obey them, which
is why they are here, for display, and not among the compiler's rewrites.
"""

import itertools
import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from fractions import Fraction

from minitheano.graph.op import Op
from minitheano.graph.shapes import DimShuffle
from minitheano.graph.variables import Variable
from minitheano.study.maths.terms import (
    Call,
    Pattern,
    Product,
    Sum,
    Symbol,
    Term,
    is_negative,
    is_ones,
    operands_of,
    split,
    summands,
)

MOST_PARTS = 24  # a longer sum or product is treated as one closed thing, to bound the work
EXPANSIONS = 3  # how many levels of brackets are opened in search of a shorter form


class Algebra:
    def __init__(self) -> None:
        self._made: dict[Hashable, Term] = {}
        self._ages: dict[Term, int] = {}
        self.names: dict[Term, Term] = {}  # the symbol for each term that the user has named
        self.roots: dict[Term, tuple[Term, Fraction]] = {}  # what each norm is a root of, and which
        self.counters: set[Term] = set()  # those of loops, which are never negative
        self.zero, self.one = self.number(0), self.number(1)

    def _unique(self, key: Hashable, term: Term) -> Term:
        term = self._made.setdefault(key, term)
        self._ages.setdefault(term, len(self._ages))
        return term

    def register(self, term: Term) -> Term:
        """Take in a term that is like no other."""
        return self._unique(term, term)

    def made(self, op: Op | str, parts: Sequence[Term], pattern: Pattern) -> Term | None:
        """This call, if it has been made before."""
        is_made = (op, *parts, pattern, None) in self._made
        return self.call(op, parts, pattern) if is_made else None

    def symbol(self, variable: Variable, cost: Variable | None = None) -> Term:
        return self._unique((Symbol, variable, cost), Symbol(variable, cost))

    def call(
        self, op: Op | str, parts: Sequence[Term], pattern: Pattern, output: int | None = None
    ) -> Term:
        term = self._unique((op, *parts, pattern, output), Call(op, parts, pattern, output))
        return self.names.get(term, term)

    def number(self, value: Fraction | int) -> Term:
        return self.product(Fraction(value), {})

    def product(self, coefficient: Fraction, powers: Mapping[Term, Fraction]) -> Term:
        powers = dict(powers)
        for base in list(powers):
            if base in self.roots and self.roots[base][0] in powers:  # sum(x ** 2) is norm(x) ** 2
                radicand, degree = self.roots[base]
                powers[base] += degree * powers.pop(radicand)
        powers = {base: exponent for base, exponent in powers.items() if exponent and coefficient}
        for ones in list(filter(is_ones, powers)):  # needed only for axes that no other factor has
            if Term(base for base in powers if base is not ones).pattern == Term(powers).pattern:
                del powers[ones]
            else:
                powers[ones] = Fraction(1)
        if list(powers.values()) == [1]:
            (base,) = powers
            if coefficient == 1:
                return base
            if coefficient == -1 and isinstance(base, Sum) and len(base.parts) <= MOST_PARTS:
                return self._collect(map(self.negate, base.parts))
        coefficient = _manageable(coefficient)
        key = (Product, coefficient, frozenset(powers.items()))
        return self._unique(key, Product(coefficient, powers))

    def multiply(self, *factors: Term) -> Term:
        coefficient = Fraction(1)
        powers: dict[Term, Fraction] = {}
        for factor in factors:
            is_closed = isinstance(factor, Product) and len(factor.parts) > MOST_PARTS
            number, own = (Fraction(1), {factor: Fraction(1)}) if is_closed else split(factor)
            coefficient *= number
            for base, exponent in own.items():
                powers[base] = powers.get(base, Fraction(0)) + exponent
        return self.product(coefficient, powers)

    def negate(self, term: Term) -> Term:
        return self.multiply(self.number(-1), term)

    def power(self, base: Term, exponent: Fraction) -> Term:
        """Only a whole exponent goes inside: (x ** 2) ** 0.5 is not x."""
        coefficient, powers = split(base)
        if exponent.denominator != 1 or (abs(exponent) > 8 and coefficient != 1):
            return self.product(Fraction(1), {base: exponent})
        powers = {part: _manageable(own * exponent) for part, own in powers.items()}
        return self.product(coefficient ** int(exponent), powers)

    def add(self, *terms: Term) -> Term:
        """The shortest of the sum as it stands, factored, and multiplied out and factored."""
        best = expanded = self._collect(terms)
        for _ in range(EXPANSIONS + 1):
            best = min(best, expanded, self._factored(expanded), key=lambda term: term.size)
            opened = [part for term in summands(expanded) for part in self._multiplied_out(term)]
            if len(opened) > MOST_PARTS or tuple(opened) == summands(expanded):
                break
            expanded = self._collect(opened)
        return best

    def leans_negative(self, term: Term) -> bool:
        """True for exactly one of u and -u: the one whose oldest part has a minus sign."""

        def age(part: Term) -> list[tuple[float, Fraction]]:
            powers = split(part)[1].items()
            return sorted((self._ages[b], e) for b, e in powers) or [(math.inf, Fraction(0))]

        return is_negative(min(summands(term), key=age))

    def _collect(self, terms: Iterable[Term]) -> Term:
        """Add up the coefficients of like terms."""
        totals: dict[Term, Fraction] = {}
        for term in terms:
            for part in summands(term) if len(term.parts) <= MOST_PARTS else [term]:
                coefficient, powers = split(part)
                unit = self.product(Fraction(1), powers)
                totals[unit] = totals.get(unit, Fraction(0)) + coefficient
        parts = [self.product(total, split(unit)[1]) for unit, total in totals.items() if total]
        if len(parts) < 2:
            return parts[0] if parts else self.zero
        if operands_of(parts[0], DimShuffle) == (parts[1],):  # A + A.T
            parts[:2] = parts[1::-1]
        return self._unique((Sum, frozenset(parts)), Sum(parts))

    def _multiplied_out(self, term: Term) -> list[Term]:
        coefficient, powers = split(term)
        brackets = [base for base in powers if isinstance(base, Sum) and powers[base] == 1]
        if not brackets or math.prod(len(bracket.parts) for bracket in brackets) > MOST_PARTS:
            return [term]
        rest = self.product(coefficient, {b: e for b, e in powers.items() if b not in brackets})
        choices = itertools.product(*(bracket.parts for bracket in brackets))
        return [self.multiply(rest, *choice) for choice in choices]

    def _factored(self, term: Term) -> Term:
        """a * b + a * c -> a * (b + c)."""
        if not isinstance(term, Sum):
            return term
        coefficients, powers = zip(*map(split, term.parts), strict=True)
        common = {}
        for base in powers[0]:
            exponents = [own.get(base, 0) for own in powers]
            if min(exponents) > 0 or max(exponents) < 0:
                common[base] = min(exponents, key=abs)
        sizes = set(map(abs, coefficients))
        number = sizes.pop() if len(sizes) == 1 else Fraction(1)
        if not common and number == 1:
            return term
        number = -number if max(coefficients) < 0 else number
        divisor = self.product(1 / number, {base: -exponent for base, exponent in common.items()})
        rest = self._collect(self.multiply(part, divisor) for part in term.parts)
        return self.multiply(self.product(number, common), rest)


def _manageable(number: Fraction) -> Fraction:
    """`number`, rounded as a float once its digits get many. OverflowError if none holds it."""
    if max(number.numerator.bit_length(), number.denominator.bit_length()) <= 64:
        return number
    if float(number) == 0:
        raise OverflowError
    return Fraction(repr(float(number)))
