"""How each kind of term is written as plain text, which is also valid Python.

Each piece of text has a *level*, which says how tightly it holds together. `a + b` is at the level
of a sum. A product needs its factors at a higher level than that, so it puts `a + b` in brackets.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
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
from minitheano.study.maths.calls import SPELLINGS
from minitheano.study.maths.terms import (
    Bound,
    Call,
    Number,
    Repetition,
    Sum,
    Symbol,
    Term,
    is_truth,
    look_up,
)
from minitheano.study.names import Names, printable

# The levels, from the loosest. Comparisons and bit operations are LOOSE.
LOOSE, SUM, PRODUCT, SIGNED, POWER, ATOM = range(6)
LEVELS = {"+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT, "//": PRODUCT, "%": PRODUCT}


class Text(NamedTuple):
    text: str
    level: int = ATOM
    ndim: int = 0  # of the term that it stands for


class Plain:
    WHERE = "  where "
    # NumPy refuses to negate or subtract booleans, and adds them as "or". So where a comparison is
    # used as a number, the text multiplies it by 1 first, as in 1 * (x > 0) - (x < 0).
    CONVERTS_TRUTHS = True

    def __init__(self, names: Names) -> None:
        self.names = names
        self.texts: dict[Term, Text] = {}  # of the terms that have been written so far
        self.abbreviated: set[Term] = set()  # the terms that go by a made-up name, such as u1
        self._namesakes: dict[str, list[Op | str]] = defaultdict(list)

    def write(self, term: Term, parts: Sequence[Text]) -> Text:
        """`term`, given the text of each of its parts."""
        if isinstance(term, Symbol):
            return self.symbol(term)
        if isinstance(term, Call):
            return self.call(term, parts)
        if isinstance(term, Repetition):
            return self.repetition(term)
        return self.sum(term, parts) if isinstance(term, Sum) else self.product(term, parts)

    def at(self, level: int, part: Text) -> str:
        """`part`, in brackets if its own level is lower than `level`."""
        return part.text if part.level >= level else self.bracketed(part.text)

    def bracketed(self, text: str) -> str:
        return f"({text})"

    def listed(self, terms: Sequence[Term]) -> str:
        return ", ".join(self.texts[term].text for term in terms)

    # Names and numbers.

    def name(self, name: str) -> str:
        return name if name.isidentifier() else f"`{name}`"

    def verbatim(self, text: str) -> str:
        """Text that an op or a constant has written for itself."""
        return printable(text)

    def digits(self, number: Number) -> str:
        return str(number) if number.denominator == 1 and number < 10**20 else repr(float(number))

    def symbol(self, term: Symbol) -> Text:
        if term.cost is not None:
            return self.derivative(*(self.name(self.names[v]) for v in (term.cost, term.variable)))
        if not term.variable.name and (text := as_typed(term.variable)):
            return Text(self.verbatim(text), SIGNED if text.startswith("-") else ATOM)
        return Text(self.name(self.names[term.variable]))

    def derivative(self, cost: str, variable: str) -> Text:
        return Text(f"d{cost}/d{variable}")

    def defined(self, name: str, bound: Sequence[Bound]) -> Text:
        """The made-up name of a part. Inside a loop it takes arguments, as in u1(t, h)."""
        return Text(self.name(name) + (f"({self.listed(bound)})" if bound else ""))

    # Arithmetic.

    def sum(self, term: Term, parts: Sequence[Text]) -> Text:
        """A summand without a minus sign goes first: y - x, and not -x + y."""
        parts = list(parts)
        first = next((k for k, part in enumerate(parts) if not part.text.startswith("-")), 0)
        start, second = parts.pop(first), term.parts[0 if first else 1]
        truths = [term.parts[first], *second.powers]
        is_unscaled = second.powers and abs(second.coefficient) == 1
        if self.CONVERTS_TRUTHS and is_unscaled and all(map(is_truth, truths)):
            start = Text(f"1 * {self.at(PRODUCT, start)}")
        text = self.at(SUM, start)
        for part in parts:
            if part.text.startswith("-") and part.level >= PRODUCT:
                text += f" - {part.text[1:].removeprefix('1 * ')}"
            else:
                text += f" + {self.at(PRODUCT, part)}"
        return Text(text, SUM)

    def product(self, term: Term, parts: Sequence[Text]) -> Text:
        numbers = _as_written(abs(term.coefficient), is_alone=not parts)
        above, below = ([Text(self.digits(n))] if n != 1 else [] for n in numbers)
        texts, is_negative = dict(zip(term.parts, parts, strict=True)), term.coefficient < 0
        for base in sorted(texts, key=_position):
            part, exponent = texts[base], term.powers[base]
            if (size := max(exponent, -exponent)) != 1:
                part = self.power(part, Text(self.digits(size)))
            elif self.CONVERTS_TRUTHS and is_negative and not above and is_truth(base):
                above = [Text("1")]
            (above if exponent > 0 else below).append(part)
        result = self.quotient(above or [Text("1")], below)
        return Text(f"-{self.at(PRODUCT, result)}", PRODUCT) if is_negative else result

    def quotient(self, above: list[Text], below: list[Text]) -> Text:
        top = self.factors(above)
        if not below:
            return top
        return Text(f"{self.at(PRODUCT, top)} / {self.at(POWER, self.factors(below))}", PRODUCT)

    def factors(self, factors: Sequence[Text]) -> Text:
        return factors[0] if len(factors) == 1 else Text(self.multiplied(factors), PRODUCT)

    def multiplied(self, factors: Sequence[Text]) -> str:
        return " * ".join(self.at(POWER, factor) for factor in factors)

    def power(self, base: Text, exponent: Text) -> Text:
        return Text(f"{self.at(ATOM, base)} ** {self.at(ATOM, exponent)}", POWER)

    def operator(self, symbol: str, left: Text, right: Text | None = None) -> Text:
        """An operator that was left as a call, as all are in a word-for-word translation."""
        if right is None:
            return Text(self.verbatim(symbol) + self.at(POWER, left), SIGNED)
        if symbol == "**":
            return self.power(left, right)
        level = LEVELS.get(symbol, LOOSE)
        second = self.at(level + 1, Text(right.text, LOOSE) if right.text[0] == "-" else right)
        return Text(f"{self.at(max(level, SUM), left)} {self.verbatim(symbol)} {second}", level)

    # Calls and loops.

    def call(self, term: Call, parts: Sequence[Text]) -> Text:
        """The text of a call. It is first spelled with a marker in place of each operand.

        The text around a marker shows whether that operand needs brackets. It does in `(a + b).T`,
        but not in a list of arguments.
        """
        op = term.op
        if isinstance(op, Elementwise) and op.symbol and len(parts) <= 2:
            return self.operator(op.symbol, *parts)
        markers = [f"\0{k}\0" for k in range(len(parts))]
        spelling = self.numbered(op, look_up(SPELLINGS, op, term, *markers))
        is_only = term.output is None or (isinstance(op, Draw) and term.output == 1)
        pieces = re.split("\0([0-9]+)\0", spelling if is_only else f"{spelling}[{term.output}]")
        text = self.verbatim(pieces[0])
        for k in range(1, len(pieces), 2):
            before, part, after = pieces[k - 1], parts[int(pieces[k])], pieces[k + 1]
            is_enclosed = before.endswith(("(", "[", ", ", "=", ":")) and after[:1] in tuple(",)]:")
            if part.text[0].isdigit():
                part = Text(part.text, LOOSE)  # 2.T is a syntax error, so write (2).T
            text += self.at(LOOSE if is_enclosed else ATOM, part) + self.verbatim(after)
        return Text(text)

    def numbered(self, op: Op | str, spelling: str) -> str:
        """If two different ops would both be spelled `f(x)`, the second is spelled `f_2(x)`."""
        if isinstance(op, str | Reduction | Softmax | LogSoftmax | ARange | Draw):
            return spelling  # these leave out only what makes no difference
        ops = self._namesakes[spelling]
        ops += [] if op in ops else [op]
        number = ops.index(op) + 1
        return re.sub(r"^\w+(?=\()", rf"\g<0>_{number}", spelling) if number > 1 else spelling

    def repetition(self, term: Repetition) -> Text:
        """The step of a scan lists the new states. Its last item is what the scan stacks."""
        counter, steps = self.listed([term.counter]), self.listed([term.steps])
        items = self.listed(term.items)
        if term.is_stack and not term.states and not term.stop:
            return Text(f"stack([{items} for {counter} in range({steps})])")
        step = f"lambda {self.listed([term.counter, *(s.earlier for s in term.states)])}:"
        firsts = self.listed([s.first for s in term.states])
        until = f", until={step} {self.listed([term.stop])}" if term.stop else ""
        function = "scan" if term.is_stack else "fold"
        return Text(f"{function}({step} [{items}], [{firsts}], {steps}{until})")


class Partial(Plain):
    """Text for pictures and web pages, whose fonts have the sign ∂."""

    def name(self, name: str) -> str:
        """The name of a loop's state, such as h[t-1], is not put in backticks."""
        return name if re.fullmatch(r"\w+\[[\w+-]+\]", name) else super().name(name)

    def derivative(self, cost: str, variable: str) -> Text:
        return Text(f"∂{cost}/∂{variable}", POWER)  # so that a transpose is (∂c/∂x).T


def _position(factor: Term) -> tuple[bool, ...]:
    """In a product, scalars go first and tests go last. Symbols precede calls: 2 * x * exp(x)."""
    return not factor.is_scalar, is_truth(factor), not isinstance(factor, Symbol)


def _as_written(number: Fraction, is_alone: bool) -> tuple[Number, Number]:
    """A numerator and a denominator, if those read better than a decimal: x / 2, but 0.02 * w."""
    ratio = number.as_integer_ratio()
    is_short_decimal = Fraction(f"{float(number):.6g}") == number
    is_half = number.denominator == 2 and not is_alone
    return ratio if max(ratio) < 10_000 and (is_half or not is_short_decimal) else (number, 1)
