"""Terms: an expression as a reader sees it, with sums and products of any length.

`Algebra` makes each distinct term once, so terms compare by identity, as variables do.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import zip_longest
from typing import NamedTuple, TypeAlias

from minitheano.graph.elementwise import Elementwise
from minitheano.graph.indexing import Subtensor
from minitheano.graph.op import Op
from minitheano.graph.shapes import DimShuffle
from minitheano.graph.variables import Variable

Pattern: TypeAlias = tuple[bool, ...]  # for each axis, whether it broadcasts
TRUTHS = {"<", "<=", ">", ">=", "==", "!=", "&", "|", "~"}


class Term:
    def __init__(self, parts: Iterable[Term], pattern: Pattern | None = None) -> None:
        self.parts = tuple(parts)
        self.pattern: Pattern = _broadcast(self.parts) if pattern is None else pattern
        self.size: int = 1 + sum(part.size for part in self.parts)  # when written out in full
        # The counters and states in it, of the loops around it.
        self.free: frozenset[Bound] = frozenset().union(*(part.free for part in self.parts))

    @property
    def is_scalar(self) -> bool:
        return not self.pattern


class Symbol(Term):
    """A variable by its name or, given a `cost`, the derivative of that cost by the variable."""

    def __init__(self, variable: Variable, cost: Variable | None = None) -> None:
        super().__init__((), variable.broadcastable)
        self.variable = variable
        self.cost = cost


class Bound(Symbol):
    """A name that means something only inside a loop: its counter, or a state that has one."""

    def __init__(self, variable: Variable, stem: str, counter: Bound | None = None) -> None:
        super().__init__(variable)
        self.stem, self.counter = stem, counter
        self.free = frozenset([self])


class State(NamedTuple):
    earlier: Bound  # as a step finds it
    first: Term
    new: Term


class Repetition(Term):
    """The `row` of each step, stacked, or that of the last step alone."""

    def __init__(
        self,
        counter: Bound,
        steps: Term,
        states: Sequence[State],
        row: Term,
        stop: Term | None = None,
        is_stack: bool = True,
    ) -> None:
        parts = [counter, steps, *(part for state in states for part in state)]
        parts += [] if states and states[-1].new is row else [row]
        super().__init__([*parts, *([stop] if stop else [])], (False,) * is_stack + row.pattern)
        self.counter, self.steps, self.states = counter, steps, states
        self.row, self.stop, self.is_stack = row, stop, is_stack
        self.free -= {counter, *(state.earlier for state in states)}


class Call(Term):
    """An op on its operands. A string is a function that only formulas have, such as one_hot."""

    def __init__(
        self, op: Op | str, parts: Sequence[Term], pattern: Pattern, output: int | None = None
    ) -> None:
        super().__init__(parts, pattern)
        self.op = op
        self.output = output  # which one, if the op has several
        self.lengths: tuple[Term, ...] = ()  # of the axes that a sum or a mean runs over, if known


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


def is_entrywise(term: Term) -> bool:
    """Whether each of its entries comes from the same entry of its parts."""
    return (
        isinstance(term.op, Elementwise)
        if isinstance(term, Call)
        else isinstance(term, Sum | Product)
    )


def as_scalars(term: Term) -> Term:
    """An entrywise `term` as it applies to one entry: the same form, with scalars for its parts."""
    parts = [Term((), ()) for _ in term.parts]
    for scalar, part in zip(parts, term.parts, strict=True):
        scalar.size = part.size
    if isinstance(term, Product):
        return Product(term.coefficient, dict(zip(parts, term.powers.values(), strict=True)))
    return Call(term.op, parts, ()) if isinstance(term, Call) else Sum(parts)


def is_matrix(term: Term) -> bool:
    return len(term.pattern) > 1


def is_ones(term: Term) -> bool:
    return isinstance(term, Call) and term.op in ("ones", "ones_like")


def is_zeros(term: Term) -> bool:
    return isinstance(term, Call) and term.op in ("zeros", "zeros_like")


def is_truth(term: Term) -> bool:
    """Whether NumPy would hold it as booleans, which a formula counts as 0 and 1."""
    while isinstance(term, Call) and (
        term.op == "diag" or isinstance(term.op, DimShuffle | Subtensor)
    ):
        term = term.parts[0]
    if isinstance(term, Product) and term.coefficient == 1 and set(term.powers.values()) == {1}:
        return all(map(is_truth, term.parts))
    return isinstance(term, Call) and getattr(term.op, "symbol", None) in TRUTHS


def _broadcast(parts: Sequence[Term]) -> Pattern:
    axes = zip_longest(*(part.pattern[::-1] for part in parts), fillvalue=True)
    return tuple(all(axis) for axis in axes)[::-1]
