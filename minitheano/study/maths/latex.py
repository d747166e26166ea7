r"""How each kind of term is written in LaTeX, for amsmath, KaTeX and MathJax.

Writing two matrices side by side means their matrix product, so the entrywise product is \odot.
An entrywise power of a matrix is marked too, as A^{\odot 2}, because A^2 would mean A A.

This class extends `Plain`, from plain.py. There each piece of `Text` has a *level*, which says how
tightly it binds, and `at(level, part)` puts brackets around a part that binds less tightly.
"""

import re
from collections.abc import Sequence
from functools import cached_property

from minitheano.graph.variables import Variable
from minitheano.study.maths.latex_calls import LATEX_CALLS
from minitheano.study.maths.latex_names import escaped, typeset
from minitheano.study.maths.plain import ATOM, LOOSE, POWER, PRODUCT, SIGNED, SUM, Plain, Text
from minitheano.study.maths.terms import TRUTHS, Bound, Call, Number, Repetition, Symbol, look_up

OPERATORS = {"==": "=", "!=": r"\ne", "<=": r"\le", ">=": r"\ge", "&": r"\land", "|": r"\lor"}
OPERATORS |= {"~": r"\lnot ", "^": r"\oplus", "%": r"\bmod", "//": r"\mathbin{//}"}
TEST = LOOSE - 1  # the level of a comparison


class Latex(Plain):
    WHERE = r"\quad \text{where } "
    CONVERTS_TRUTHS = False

    def at(self, level: int, part: Text) -> str:
        """Where a comparison stands for a number, it is written as the indicator 1[x > 0]."""
        if part.level == TEST < level:
            return rf"\mathbf{{1}}\left[{part.text}\right]"
        return super().at(level, part)

    def bracketed(self, text: str) -> str:
        is_tall = re.search(r"\\(frac|sum|begin)", text)
        return rf"\left({text}\right)" if is_tall else f"({text})"

    def subscripted(self, part: Text, index: str) -> Text:
        is_bare = part.level == ATOM and not re.search("[_(]", part.text)
        return Text(f"{part.text if is_bare else self.bracketed(self.at(LOOSE, part))}_{{{index}}}")

    def superscripted(self, part: Text, exponent: str) -> Text:
        return Text(f"{self.at(ATOM, part)}^{{{exponent}}}", POWER, part.ndim)

    # Names and numbers.

    def name(self, name: str) -> str:
        return typeset(name)

    def verbatim(self, text: str) -> str:
        """Brackets, digits and signs stay as they are, and the rest is escaped."""
        pieces = re.split(r"([][(),.:=<>+*/-]| |[0-9]+(?![\w]))", text)
        return OPERATORS.get(text) or "".join(
            piece if k % 2 else escaped(piece) for k, piece in enumerate(pieces)
        )

    def digits(self, number: Number) -> str:
        text = repr(float(number)).removesuffix(".0")
        mantissa, _, exponent = text.partition("e")
        scale = "" if mantissa == "1" else rf"{mantissa} \times "
        return f"{{{scale}10^{{{int(exponent)}}}}}" if exponent else text

    def symbol(self, term: Symbol) -> Text:
        """Inside a loop, a state has the value that the step before left: h with the index t-1."""
        text = super().symbol(term)
        if isinstance(term, Bound) and term.counter:
            return self.subscripted(text, f"{self.symbol(term.counter).text}-1")
        return text

    def derivative(self, cost: str, variable: str) -> Text:
        return Text(rf"\frac{{\partial {cost}}}{{\partial {variable}}}", POWER)

    def head(self, of: Variable, *by: Variable) -> str:
        """A left-hand side: the name of `of`, differentiated by each of `by` in turn."""
        if not of.name and of not in self.names:
            self.names[of] = self.names.fresh("f" if of.ndim else "cost")
        top, *below = (typeset(self.names[v]) for v in (of, *by))
        if len(by) < 2:
            return self.derivative(top, *below).text if by else top
        if len(set(below)) == 1 and not by[0].ndim:
            below = [f"{{{below[0]}}}^{{{len(by)}}}"]
        elif [v.ndim for v in (of, *by)] == [0, 1, 1]:  # a Hessian
            below[1] = rf"{{{below[1]}}}^{{\top}}"
        bottom = r"\,\partial ".join(below)
        return rf"\frac{{\partial^{{{len(by)}}} {top}}}{{\partial {bottom}}}"

    @cached_property
    def lengths(self) -> dict[str, str]:
        """Each length that has been written, such as {N_{x}}, with what it means in words."""
        return {}

    def with_letters(self, text: str) -> list[str]:
        """`text` with a single letter for each length, and a line that says what they mean."""
        shown = sorted((length for length in self.lengths if length in text), key=text.index)
        letters = [letter for letter in "NMKDL" if letter not in self.names.values()]
        meanings = []
        for length, letter in zip(shown, letters, strict=False):
            text = text.replace(f"{{{length}}}", length).replace(length, f"{{{letter}}}")
            meanings.append(letter + self.lengths[length])
        return [text, self.WHERE + r",\ ".join(meanings)] if meanings else [text]

    # Arithmetic.

    def quotient(self, above: list[Text], below: list[Text]) -> Text:
        if matrices := [factor for factor in below if factor.ndim > 1]:
            top = self.at(PRODUCT, self.quotient(above, [f for f in below if f.ndim <= 1]))
            return Text(rf"{top} \oslash {self.at(POWER, self.factors(matrices))}", PRODUCT)
        if not below:
            return self.factors(above)
        # Arrays and derivatives stay out of a fraction, which gives the familiar 1/N in front.
        ndim = max(factor.ndim for factor in below)
        outside = [f for f in above if (f.ndim and not ndim) or r"\partial" in f.text]
        is_one_letter = len(above) == 1 and re.fullmatch(r"[A-Za-z](_\{\w+\})?", above[0].text)
        if outside and not is_one_letter:
            inside = [factor for factor in above if factor not in outside] or [Text("1")]
            return self.factors([self.quotient(inside, below)._replace(ndim=ndim), *outside])
        top, bottom = (self.at(LOOSE, self.factors(side)) for side in (above, below))
        return Text(rf"\frac{{{top}}}{{{bottom}}}", POWER)

    def multiplied(self, factors: Sequence[Text]) -> str:
        arrays = [k for k, factor in enumerate(factors) if factor.ndim]
        text = ""
        for k, factor in enumerate(factors):
            # A matrix product or a Σ needs no brackets if it comes last and is the only array.
            is_last = k == len(factors) - 1 and len(arrays) < 2 and factor.text[0] != "-"
            written = self.at(SIGNED if is_last else POWER, factor)
            if k in arrays[1:]:
                text += r" \odot "
            elif text:
                is_figure = re.match(r"\{*[0-9]|\\mathbf\{1", written)
                text += r" \cdot " if is_figure else r"\,"
            text += written
        return text

    def power(self, base: Text, exponent: Text) -> Text:
        if max(base.ndim, exponent.ndim) > 1:
            return self.superscripted(base, rf"\odot {self.at(SIGNED, exponent)}")
        return self.superscripted(base, self.at(LOOSE, exponent))

    def operator(self, symbol: str, left: Text, right: Text | None = None) -> Text:
        text = super().operator(symbol, left, right)
        return text._replace(level=TEST) if symbol in TRUTHS and right else text

    # Calls and loops.

    def call(self, term: Call, parts: Sequence[Text]) -> Text:
        return look_up(LATEX_CALLS, term.op, self, term, *parts) or super().call(term, parts)

    def repetition(self, term: Repetition) -> Text:
        """A loop, as [what a step gives | each state's recurrence and first value] for t < n."""
        counter, steps, row = (
            self.at(LOOSE, self.texts[t]) for t in (term.counter, term.steps, term.row)
        )
        rules = []
        for earlier, first, new in term.states:
            name = Text(typeset(self.names[earlier.variable]))
            now, start = (self.subscripted(name, index).text for index in (counter, "-1"))
            rules += [
                f"{h} = {self.at(SUM, self.texts[v])}" for h, v in [(now, new), (start, first)]
            ]
            row = now if new is term.row else row
        rules += [rf"\text{{until }} {self.listed([term.stop])}"] if term.stop else []
        given = r" \;\middle|\; \begin{array}{l} " + r" \\ {}".join(rules) + r" \end{array}"
        last = "" if term.is_stack else r"\text{last } "
        return Text(
            rf"\left[{row}{given if rules else ''}\right]_{{{last}{counter} < {steps}}}", POWER
        )
