"""A *term* is an expression as a reader sees it: a symbol, a sum, a product, a call or a loop.

A graph adds or multiplies two operands at a time, in the order in which they were written. A term
forgets that order: `(x * 2) * (y / x)` is one `Product`, with the coefficient 2 and the powers
{y: 1}. This is the algebra of real numbers, where x / x is 1. Floats do not obey it, so it serves
only for display.

Each distinct term is made once, and then found again in the table of an `Algebra`. So two terms are
equal just when they are the same object, and `is` compares them at once, however large they are.
"""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from minitheano.graph.extents import Axis
from minitheano.graph.indexing import Subtensor
from minitheano.graph.op import Op
from minitheano.graph.shapes import DimShuffle
from minitheano.graph.variables import Variable
from minitheano.messages.origin import holding
from minitheano.ops.shapes.broadcasting import Length

Number: TypeAlias = Fraction | int
# A shape gives the length of each axis, as a term. As in `variable.broadcastable`, True stands for
# an axis that broadcasts, and False for an axis about which nothing is known.
Shape: TypeAlias = Sequence["Term | bool"]

MOST_PARTS = 24  # a longer sum or product is not taken apart, which bounds the work
TRUTHS = {"<", "<=", ">", ">=", "==", "!=", "&", "|", "~"}
_SERIALS = itertools.count()


class Term:
    """The base class of terms. `parts` are the terms that this one is directly made of.

    Every term can be read as a product, through `coefficient` and `powers`, and as a sum, through
    `summands`. The symbol x, for example, is the product 1 * x ** 1, and a sum of one summand.
    """

    key: Hashable  # the same for terms that are equal
    op: Any = None  # if it is a call
    value: Fraction | None = None  # if it is a number
    coefficient = Fraction(1)

    # Facts that a rule notes about a call, for later rules or for the writer.
    is_identity = False  # it is eye(n, m), where n equals m or is assumed to
    root_of: tuple[Term | None, Number] = (None, 1)  # norm(x) is a root of sum(x ** 2), of degree 2
    summed_lengths: Sequence[Term] = ()  # of the axes that a sum or a mean runs over
    # Some other factors, and what this term times those is called: sum(x) times 1 / N is mean(x).
    joins: tuple[Term, Term] | None = None
    meaning: Term | None = None  # for the name of a result, the term that it stands for

    def __init__(self, parts: Iterable[Term], shape: Shape | None = None) -> None:
        """Without a `shape`, the term has the shape that its parts broadcast to."""
        self.parts = tuple(parts)
        self._shape = _broadcast(self.parts) if shape is None else shape
        self.pattern = tuple(length is True for length in self._shape)  # which axes broadcast
        self.ndim = len(self.pattern)
        self.is_scalar = not self.ndim
        self.size: int = 1 + sum(part.size for part in self.parts)  # symbols and operations
        # The `Bound` names in it that belong to a loop further out, as t does in x[t].
        self.free: set[Term] = {bound for part in self.parts for bound in part.free}
        self.serial = next(_SERIALS)  # a term that is made later has a higher number
        self.powers: dict[Term, Number] = {self: 1}
        self.summands: tuple[Term, ...] = (self,)
        self.owner = self  # a term is its own node, so `topological_order` can sort terms

    @cached_property
    def shape(self) -> list[Any]:
        """For each axis, True or a length. An unknown length is written len(this term)."""
        return [n or call(Length(k), self, shape=()) for k, n in enumerate(self._shape)]

    def __mul__(self, other: Term) -> Term:
        return multiply(self, other)

    def __truediv__(self, other: Term) -> Term:
        return self * other**-1

    def __neg__(self) -> Term:
        return number(-1) * self

    def __pow__(self, exponent: Number) -> Term:
        """Only a whole exponent goes inside a product, because (x ** 2) ** 0.5 is not x."""
        if exponent % 1 or (not -8 <= exponent <= 8 and self.coefficient != 1):
            return product(1, {self: exponent})
        powers = {base: _manageable(own * exponent) for base, own in self.powers.items()}
        return product(self.coefficient ** int(exponent), powers)


class Symbol(Term):
    """A variable by its name or, given a `cost`, the derivative of that cost by the variable."""

    def __init__(self, variable: Variable, cost: Variable | None = None) -> None:
        super().__init__((), variable.broadcastable)
        self.key = self.variable, self.cost = variable, cost


class Bound(Symbol):
    """A name that exists only inside a loop: the counter, or a state that goes with a `counter`.

    The `stem` is the letter to write it with, such as t or h.
    """

    def __init__(self, variable: Variable, stem: str, counter: Bound | None = None) -> None:
        super().__init__(variable)
        self.stem, self.counter, self.free = stem, counter, {self}


class Call(Term):
    """An op on its operands. An op that is a string, such as "one_hot", exists only in formulas."""

    def __init__(
        self, op: Op | str, *parts: Term, shape: Shape | None = None, output: int | None = None
    ) -> None:
        super().__init__(parts, shape)
        self.op, self.output = op, output  # which output, if the op has several
        self.key = op, parts, self.pattern, output


class Sum(Term):
    def __init__(self, parts: Sequence[Term]) -> None:
        super().__init__(parts)
        self.summands, self.key = self.parts, frozenset(parts)


class Product(Term):
    """A coefficient times powers. With no powers, it is a number."""

    def __init__(self, coefficient: Number, powers: dict[Term, Number]) -> None:
        super().__init__(powers)
        self.coefficient, self.powers = Fraction(coefficient), powers
        self.key = coefficient, frozenset(powers.items())
        if powers:  # a sign takes no room, but any other coefficient or exponent has to be written
            self.size += sum(abs(n) != 1 for n in (coefficient, *powers.values())) - 1
        else:
            self.value = self.coefficient


class State(NamedTuple):
    """A value that a loop carries from one step to the next."""

    earlier: Bound  # the name of its value before a step
    first: Term  # its value before the first step
    new: Term  # its value after a step


class Repetition(Term):
    """A loop. Its value is the `row` of every step, stacked, or that of the last step alone."""

    def __init__(
        self,
        counter: Bound,
        steps: Term,
        row: Term,
        states: Sequence[State] = (),
        stop: Term | None = None,
        is_stack: bool = True,
    ) -> None:
        self.counter, self.steps, self.states = counter, steps, states
        self.row, self.stop, self.is_stack = row, stop, is_stack
        # What a step computes: the new states, and then the row, unless the last state is the row.
        self.items = [state.new for state in states]
        self.items += [] if self.items[-1:] == [row] else [row]
        bound = {counter, *(state.earlier for state in states)}
        # A length that depends on the step means nothing outside the loop.
        lengths = [n is True or (not bound & n.free and n) for n in row.shape]
        parts = [counter, steps, *itertools.chain(*states), *self.items[len(states) :], stop]
        super().__init__(filter(None, parts), [not stop and steps] * is_stack + lengths)
        self.free -= bound


def _broadcast(parts: Sequence[Term]) -> Shape:
    """The shape that `parts` broadcast to. Of several terms for one length, the simplest wins."""
    axes = itertools.zip_longest(*(part.shape[::-1] for part in parts), fillvalue=True)
    choices = [[length for length in axis if length is not True] for axis in axes]
    return [min(c, key=lambda n: (len(n.free), n.size), default=True) for c in choices[::-1]]


ZERO, ONE = Product(0, {}), Product(1, {})


class Algebra:
    """The terms that have been made for one formula, or for one set of formulas.

    The functions that build terms work in the algebra that is `in_use`, in the way that arithmetic
    on `decimal` numbers works in the current context. So a rule can simply say `a * b`.
    """

    length: Callable[[Axis], Term]  # how to write a length of a variable: `Simplification` sets it

    def __init__(self) -> None:
        self.made: dict[Hashable, Term] = {ZERO.key: ZERO, ONE.key: ONE}
        self.names: dict[Term, Term] = {}  # for a call that has a name, the term to write instead

    def in_use(self) -> AbstractContextManager[Any]:
        return holding(_IN_USE, self)

    def unique(self, term: Term) -> Term:
        """The first term that was made equal to `term` or, if that has been named, its symbol."""
        term = self.made.setdefault(term.key, term)
        return self.names.get(term, term)

    def define(self, symbol: Term, term: Term) -> None:
        """Record that `symbol` is the name of `term`, as h is of tanh(x).

        A gradient often computes a named value afresh. That second tanh(x) is then written h too.
        """
        if term.pattern.count(False) == symbol.pattern.count(False):  # it has left out no axis
            symbol.meaning = term
            if term.op:
                self.names.setdefault(term, symbol)
            for base, exponent in term.powers.items():
                if exponent == 1 and base is not term:
                    base.joins = term / base, symbol

    def symbol(self, variable: Variable, cost: Variable | None = None) -> Term:
        return self.unique(Symbol(variable, cost))


_IN_USE: ContextVar[Algebra] = ContextVar("algebra")
algebra = _IN_USE.get


# Building terms. Adding them takes a search, which is in sums.py.


def call(op: Op | str, *parts: Term, **details: Any) -> Term:
    return algebra().unique(Call(op, *parts, **details))


def number(value: Number) -> Term:
    return product(value, {})


def multiply(*factors: Term) -> Term:
    """Multiply the coefficients, and add up the exponents of each base."""
    coefficient = Fraction(1)
    powers: Any = Counter()
    for factor in factors:
        if len(factor.powers) > MOST_PARTS:
            powers[factor] += 1
        else:
            coefficient *= factor.coefficient
            powers.update(factor.powers)
    return product(coefficient, powers)


def product(coefficient: Number, powers: Mapping[Term, Number]) -> Term:
    """The product in its standard form, which has no factor that does nothing."""
    powers = dict(powers)
    for base in list(powers):
        radicand, degree = base.root_of
        if radicand in powers:  # beside norm(x), sum(x ** 2) is norm(x) ** 2
            powers[base] += degree * powers.pop(radicand)
        if base.joins and powers.get(base) == 1:
            others, whole = base.joins
            if min((powers.get(b, 0) / n for b, n in others.powers.items()), default=0) >= 1:
                return product(coefficient, powers | {base: 0}) / others * whole
    powers = {base: exponent for base, exponent in powers.items() if exponent and coefficient}
    for ones in list(filter(is_ones, powers)):  # needed only for an axis that no other factor has
        powers[ones] = 1
        if Term(powers.keys() - {ones}).pattern == Term(powers).pattern:
            del powers[ones]
    if list(powers.values()) == [1]:
        (base,) = powers
        if coefficient == 1:
            return base
        if coefficient == -1 and 1 < len(base.summands) <= MOST_PARTS:  # -(a - b) is b - a
            return collect(-part for part in base.parts)
    return algebra().unique(Product(_manageable(coefficient), powers))


def collect(terms: Iterable[Term]) -> Term:
    """The sum of `terms`, with like terms gathered: x + y + 2 * x is 3 * x + y."""
    totals: Any = Counter()
    for term in terms:
        for part in term.summands if len(term.parts) <= MOST_PARTS else [term]:
            totals[product(1, part.powers)] += part.coefficient
    parts = [product(total, like.powers) for like, total in totals.items() if total]
    if len(parts) < 2:
        return parts[0] if parts else ZERO
    if operands_of(parts[0], DimShuffle) == (parts[1],):  # A.T + A reads better as A + A.T
        parts[:2] = parts[1::-1]
    return algebra().unique(Sum(parts))


def _manageable(value: Number) -> Number:
    """`value`, rounded to a float if it has many digits. OverflowError if no float holds it."""
    if max(abs(value.numerator), value.denominator) < 2**64:
        return value
    if float(value) == 0:
        raise OverflowError
    return Fraction(repr(float(value)))


# Asking about terms.


def operands_of(term: Term, op: Op | str | type[Op]) -> tuple[Term, ...]:
    """The operands, if `term` is a call of `op` or of an op of that class. Otherwise none."""
    return term.parts if op in (term.op, type(term.op)) else ()


def look_up(table: Mapping[Any, Callable[..., Any]], op: Op | str, *arguments: Any) -> Any:
    """Call the function that `table` has for `op`, and return its answer.

    If there is no such function, or it returns None, the same is tried for the class of the op, and
    then for each base class. For example: `exp`, then `Elementwise`, then `Op`.
    """
    answers = (table[key](*arguments) for key in (op, *type(op).__mro__) if key in table)
    return next(filter(None, answers), None)


def measure(term: Term, axis: int) -> Term:
    """The length of an axis of `term`, written as it is in the rest of the formula.

    If x and y are known to be equally long, for example, both lengths are written len(x).
    """
    length = term.shape[axis]
    if length is True:
        return ONE
    for array in operands_of(length, Length):
        if isinstance(array, Symbol):
            return algebra().length(Axis(array.variable, length.op.axis))
    return length


def varying(term: Term, axes: Iterable[int]) -> list[int]:
    """Those of `axes`, counted from the end, along which `term` is not simply broadcast."""
    return [k for k in axes if k >= -term.ndim and not term.pattern[k]]


def is_ones(term: Term) -> bool:
    return term.op in ("ones", "ones_like")


def is_zeros(term: Term) -> bool:
    return term.op in ("zeros", "zeros_like")


def is_truth(term: Term) -> bool:
    """Whether NumPy would hold the term as booleans, which a formula counts as 0 and 1."""
    while term.op == "diag" or isinstance(term.op, DimShuffle | Subtensor):
        term = term.parts[0]
    if isinstance(term, Product) and {term.coefficient} == {*term.powers.values()} == {1}:
        return all(map(is_truth, term.parts))
    return getattr(term.op, "symbol", None) in TRUTHS
