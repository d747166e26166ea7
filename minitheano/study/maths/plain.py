"""How each kind of term is written as plain text, which is also Python."""

import re
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from minitheano.graph.elementwise import Elementwise
from minitheano.graph.indexing import ARange
from minitheano.graph.op import Op
from minitheano.graph.probabilities import Softmax
from minitheano.graph.reductions import Reduction
from minitheano.messages.describe import as_typed
from minitheano.ops.nnet.activations import LogSoftmax
from minitheano.ops.random.sampling import Draw
from minitheano.study.maths.calls import template
from minitheano.study.maths.terms import (
    Bound,
    Call,
    Product,
    Repetition,
    Symbol,
    Term,
    is_truth,
    split,
    value_of,
)
from minitheano.study.names import Names, printable

# How tightly each form binds. Comparisons and bit operations are loosest, and always bracketed.
LOOSE, SUM, PRODUCT, SIGNED, POWER, ATOM = range(6)
LEVELS = {"+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT, "//": PRODUCT, "%": PRODUCT, "**": POWER}
_PLACE = re.compile("\0([0-9]+)\0")


class Text(NamedTuple):
    text: str
    level: int = ATOM


class Plain:
    ONE_BEFORE_A_TRUTH: tuple[str, ...] = ("1",)

    def __init__(self, names: Names) -> None:
        self.names = names
        self.texts: dict[Term, Text] = {}  # of the terms that have been written so far
        self.abbreviated: set[Term] = set()  # those among them that go by a made-up name
        self._namesakes: dict[str, list[Op | str]] = defaultdict(list)

    def name(self, name: str) -> str:
        return name if name.isidentifier() else f"`{name}`"

    def verbatim(self, text: str) -> str:
        """A piece of an op's own notation."""
        return printable(text)

    def bracketed(self, text: str) -> str:
        return f"({text})"

    def at(self, level: int, part: Text) -> str:
        """`part`, in brackets if it binds less tightly than `level`."""
        return part.text if part.level >= level else self.bracketed(part.text)

    def symbol(self, term: Symbol) -> Text:
        if term.cost is not None:
            return self.derivative(
                self.name(self.names[term.cost]), self.name(self.names[term.variable])
            )
        if not term.variable.name and (text := as_typed(term.variable)):
            return Text(self.verbatim(text), SIGNED if text.startswith("-") else ATOM)
        return Text(self.name(self.names[term.variable]))

    def derivative(self, cost: str, variable: str) -> Text:
        return Text(f"d{cost}/d{variable}")

    def digits(self, number: Fraction) -> str:
        return str(number) if number.denominator == 1 and number < 10**20 else repr(float(number))

    def write(self, term: Term, parts: Sequence[Text]) -> Text:
        """`term`, given the text of each of its parts."""
        if isinstance(term, Symbol):
            return self.symbol(term)
        if isinstance(term, Call):
            return self.call(term, parts)
        if isinstance(term, Repetition):
            return self.repetition(term)
        return self.product(term, parts) if isinstance(term, Product) else self.sum(term, parts)

    def defined(self, name: str, bound: Sequence[Bound]) -> Text:
        """The name of a part. Inside a loop, it is a function of the loop's own names."""
        arguments = ", ".join(self.symbol(symbol).text for symbol in bound)
        return Text(self.name(name) + (f"({arguments})" if bound else ""))

    def repetition(self, term: Repetition) -> Text:
        """The step of a scan lists the new states. Its last item is what scan stacks."""
        counter, steps, row = (self.texts[t].text for t in (term.counter, term.steps, term.row))
        if term.is_stack and not term.states and not term.stop:
            return Text(f"stack([{row} for {counter} in range({steps})])")
        earlier, firsts, items = (
            [self.texts[state[k]].text for state in term.states] for k in range(3)
        )
        items += [] if term.states and term.states[-1].new is term.row else [row]
        step = f"lambda {', '.join([counter, *earlier])}:"
        until = f", until={step} {self.texts[term.stop].text}" if term.stop else ""
        arguments = f"{step} [{', '.join(items)}], [{', '.join(firsts)}], {steps}{until}"
        return Text(f"{'scan' if term.is_stack else 'fold'}({arguments})")

    def counted(self, term: Term, part: Text) -> Text:
        """A truth as a number, where NumPy would otherwise take + for or, and refuse a minus."""
        return Text(f"1 * {self.at(PRODUCT, part)}", PRODUCT) if is_truth(term) else part

    def sum(self, term: Term, parts: Sequence[Text]) -> Text:
        parts = list(parts)
        first = next((k for k, part in enumerate(parts) if not part.text.startswith("-")), 0)
        start = parts.pop(first)
        second = term.parts[0 if first else 1]
        if all(map(is_truth, split(second)[1])) and split(second)[1] and abs(split(second)[0]) == 1:
            start = self.counted(term.parts[first], start)
        text = self.at(SUM, start)
        for part in parts:
            if part.text.startswith("-") and part.level >= PRODUCT:
                text += f" - {part.text[1:].removeprefix('1 * ')}"
            else:
                text += f" + {self.at(PRODUCT, part)}"
        return Text(text, SUM)

    def product(self, term: Product, parts: Sequence[Text]) -> Text:
        top, bottom = _as_written(abs(term.coefficient), is_alone=not parts)
        above = [(Text(self.digits(top)), True)] if top != 1 else []
        below = [(Text(self.digits(bottom)), True)] if bottom != 1 else []
        pairs = zip(term.powers.items(), parts, strict=True)
        for (base, exponent), part in sorted(pairs, key=lambda pair: _place(pair[0][0])):
            if abs(exponent) != 1:
                part = self.raised(base, part, Text(self.digits(abs(exponent))))
            elif term.coefficient < 0 and not above and exponent > 0 and is_truth(base):
                above += [(Text(one), True) for one in self.ONE_BEFORE_A_TRUTH]
            (above if exponent > 0 else below).append((part, base.is_scalar))
        result = self.quotient(above or [(Text("1"), True)], below)
        if term.coefficient < 0:
            return Text(f"-{self.at(PRODUCT, result)}", PRODUCT)
        return result

    def quotient(self, above: list[tuple[Text, bool]], below: list[tuple[Text, bool]]) -> Text:
        """Each factor comes with whether it is a scalar."""
        if not below:
            return self.factors(above)
        top, bottom = self.at(PRODUCT, self.factors(above)), self.at(POWER, self.factors(below))
        return Text(f"{top} / {bottom}", PRODUCT)

    def factors(self, factors: list[tuple[Text, bool]]) -> Text:
        if len(factors) == 1:
            return factors[0][0]
        return Text(" * ".join(self.at(POWER, part) for part, _ in factors), PRODUCT)

    def power(self, base: Text, exponent: Text) -> Text:
        return Text(f"{self.at(ATOM, base)} ** {self.at(ATOM, exponent)}", POWER)

    def raised(self, term: Term, base: Text, exponent: Text) -> Text:
        """Each entry of `term` to a power."""
        return self.power(base, exponent)

    def operator(self, symbol: str, parts: Sequence[Text]) -> Text:
        if len(parts) == 1:
            return Text(self.verbatim(symbol) + self.at(POWER, parts[0]), SIGNED)
        left, right = parts
        if symbol == "**":
            return self.power(left, right)
        level = LEVELS.get(symbol, LOOSE)
        second = self.at(level + 1, Text(right.text, LOOSE) if right.text[0] == "-" else right)
        return Text(f"{self.at(max(level, SUM), left)} {self.verbatim(symbol)} {second}", level)

    def call(self, term: Call, parts: Sequence[Text]) -> Text:
        op = term.op
        if isinstance(op, Elementwise) and op.symbol and len(parts) <= 2:
            return self.operator(op.symbol, parts)
        # The op writes itself around placeholders. arange sees its numbers, to omit the defaults.
        numbers = [value_of(part) if isinstance(op, ARange) else None for part in term.parts]
        places = [str(n) if n in (0, 1) else f"\0{k}\0" for k, n in enumerate(numbers)]
        spelling = self._numbered(op, template(term, places))
        is_only = term.output is None or (isinstance(op, Draw) and term.output == 1)
        pieces = _PLACE.split(spelling if is_only else f"{spelling}[{term.output}]")
        text = self.verbatim(pieces[0])
        for k in range(1, len(pieces), 2):
            before, part, after = pieces[k - 1], parts[int(pieces[k])], pieces[k + 1]
            is_enclosed = before.endswith(("(", "[", ", ", "=", ":")) and after[:1] in tuple(",)]:")
            if part.text[0].isdigit():
                part = Text(part.text, LOOSE)  # as 2.T would be a typing error
            text += self.at(LOOSE if is_enclosed else ATOM, part) + self.verbatim(after)
        return Text(text)

    def _numbered(self, op: Op | str, spelling: str) -> str:
        """A second op that would be spelled like another is `f_2`."""
        ops = self._namesakes[spelling]
        if isinstance(op, str | Reduction | Softmax | LogSoftmax | ARange | Draw):
            return spelling
        ops += [] if op in ops else [op]
        number = ops.index(op) + 1
        return re.sub(r"^\w+(?=\()", rf"\g<0>_{number}", spelling) if number > 1 else spelling


class Partial(Plain):
    """For pictures and pages, which are sure to have the sign for a partial derivative."""

    def name(self, name: str) -> str:
        """A loop's h[t-1] needs no quoting either."""
        return name if re.fullmatch(r"\w+\[[\w+-]+\]", name) else super().name(name)

    def derivative(self, cost: str, variable: str) -> Text:
        return Text(f"∂{cost}/∂{variable}")


def _place(factor: Term) -> tuple[bool, ...]:
    """Scalars go first in a product, and so do plain symbols: 2 * x * exp(x). A test goes last."""
    return not factor.is_scalar, is_truth(factor), not isinstance(factor, Symbol)


def _as_written(number: Fraction, is_alone: bool) -> tuple[Fraction, Fraction]:
    """Numerator and denominator, where those read better than a decimal: x / 2, but 0.02 * w."""
    is_short_decimal = Fraction(Decimal(f"{float(number):.6g}")) == number
    is_small = max(number.numerator, number.denominator) < 10_000
    if is_small and ((number.denominator == 2 and not is_alone) or not is_short_decimal):
        return Fraction(number.numerator), Fraction(number.denominator)
    return number, Fraction(1)
