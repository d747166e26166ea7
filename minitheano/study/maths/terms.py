"""Terms: an expression as a reader sees it, with sums and products of any length.

`Algebra` makes each distinct term once, so terms compare by identity, as variables do.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import zip_longest
from typing import TypeAlias

from minitheano.graph.op import Op
from minitheano.graph.variables import Variable

Pattern: TypeAlias = tuple[bool, ...]  # for each axis, whether it broadcasts


class Term:
    def __init__(self, parts: Iterable[Term], pattern: Pattern | None = None) -> None:
        self.parts = tuple(parts)
        self.pattern: Pattern = _broadcast(self.parts) if pattern is None else pattern
        self.size: int = 1 + sum(part.size for part in self.parts)  # when written out in full

    @property
    def is_scalar(self) -> bool:
        return not self.pattern


class Symbol(Term):
    """A variable by its name or, given a `cost`, the derivative of that cost by the variable."""

    def __init__(self, variable: Variable, cost: Variable | None = None) -> None:
        super().__init__((), variable.broadcastable)
        self.variable = variable
        self.cost = cost


class Call(Term):
    """An op on its operands. A string is a function that only formulas have, such as one_hot."""

    def __init__(
        self, op: Op | str, parts: Sequence[Term], pattern: Pattern, output: int | None = None
    ) -> None:
        super().__init__(parts, pattern)
        self.op = op
        self.output = output  # which one, if the op has several


class Sum(Term):
    pass


class Product(Term):
    """A coefficient times powers. With no powers, it is a number."""

    def __init__(self, coefficient: Fraction, powers: Mapping[Term, Fraction]) -> None:
        super().__init__(powers)
        self.coefficient = coefficient
        self.powers = dict(powers)
        if powers:  # a sign is free, and any other number has to be written
            self.size += (abs(coefficient) != 1) + sum(abs(e) != 1 for e in powers.values()) - 1


def split(term: Term) -> tuple[Fraction, dict[Term, Fraction]]:
    """Any term as a coefficient and powers."""
    if isinstance(term, Product):
        return term.coefficient, dict(term.powers)
    return Fraction(1), {term: Fraction(1)}


def value_of(term: Term) -> Fraction | None:
    return term.coefficient if isinstance(term, Product) and not term.powers else None


def is_negative(term: Term) -> bool:
    return isinstance(term, Product) and term.coefficient < 0


def summands(term: Term) -> tuple[Term, ...]:
    return term.parts if isinstance(term, Sum) else (term,)


def operands_of(term: Term, op: Op | str | type[Op]) -> tuple[Term, ...]:
    """The operands, if `term` is a call of `op` or of an op of that class. Otherwise none."""
    if isinstance(term, Call) and (term.op == op or type(term.op) is op):
        return term.parts
    return ()


def _broadcast(parts: Sequence[Term]) -> Pattern:
    axes = zip_longest(*(part.pattern[::-1] for part in parts), fillvalue=True)
    return tuple(all(axis) for axis in axes)[::-1]
