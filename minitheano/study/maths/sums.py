"""Adding terms. A sum can be written in several ways, so `add` tries a few and keeps the shortest.

For example, `x * (1 - y) + x * y` is shortest when it is multiplied out, because then it is x. But
`a * b + a * c` is shortest when it is factored, as `a * (b + c)`.

A *term* is any expression, and not only one part of a sum: see `terms.py`.
"""

import itertools
import math
from fractions import Fraction
from typing import Any

from minitheano.study.maths.terms import MOST_PARTS, Sum, Term, collect, multiply, product

EXPANSIONS = 3  # how many levels of brackets are opened in search of a shorter form


def shortest(*terms: Term) -> Term:
    return min(terms, key=lambda term: term.size)


def add(*terms: Term) -> Term:
    best = expanded = collect(terms)
    for _ in range(EXPANSIONS + 1):
        best = shortest(best, expanded, _factored(expanded))
        opened = [part for term in expanded.summands for part in multiplied_out(term)]
        if len(opened) > MOST_PARTS or tuple(opened) == expanded.summands:
            break
        expanded = collect(opened)
    return best


def multiplied_out(term: Term) -> list[Term]:
    """a * (b + c) -> [a * b, a * c]."""
    brackets = [base for base, n in term.powers.items() if isinstance(base, Sum) and n == 1]
    choices = [bracket.parts for bracket in brackets]
    if not brackets or math.prod(map(len, choices)) > MOST_PARTS:
        return [term]
    rest = product(term.coefficient, term.powers | dict.fromkeys(brackets, 0))
    return [multiply(rest, *choice) for choice in itertools.product(*choices)]


def _factored(term: Term) -> Term:
    """a * b + a * c -> a * (b + c)."""
    if not isinstance(term, Sum):
        return term
    common = {}
    for base in term.parts[0].powers:
        exponents: list[Any] = [part.powers.get(base, 0) for part in term.parts]
        if min(exponents) > 0 or max(exponents) < 0:
            common[base] = min(exponents, key=abs)
    coefficients = [part.coefficient for part in term.parts]
    sizes = set(map(abs, coefficients))
    size = sizes.pop() if len(sizes) == 1 else Fraction(1)
    if not common and size == 1:
        return term
    number = -size if max(coefficients) < 0 else size
    divisor = product(1 / number, {base: -exponent for base, exponent in common.items()})
    return product(number, common) * collect(part * divisor for part in term.parts)
