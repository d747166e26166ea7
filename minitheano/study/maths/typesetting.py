r"""Names, numbers, sums and products in LaTeX. It suits amsmath, KaTeX and MathJax.

A matrix product is juxtaposition, and an entrywise product of tensors is \odot. That sign also
marks whatever else would mean something different for a matrix, such as a power or an exponential.
"""

import re
from collections.abc import Sequence
from fractions import Fraction

from minitheano.study.maths.plain import ATOM, LOOSE, POWER, PRODUCT, SIGNED, Plain, Text
from minitheano.study.maths.terms import (
    TRUTHS,
    Bound,
    Product,
    Symbol,
    Term,
    is_matrix,
)
from minitheano.study.names import printable

GREEK = re.compile(
    "alpha|beta|gamma|delta|epsilon|zeta|eta|theta|kappa|lambda|mu|nu|xi|pi|rho|sigma|tau|phi|chi"
    "|psi|omega|Gamma|Delta|Theta|Lambda|Pi|Sigma|Phi|Psi|Omega"
)
OPERATORS = {"==": "=", "!=": r"\ne", "<=": r"\le", ">=": r"\ge", "&": r"\land", "|": r"\lor"}
OPERATORS |= {"~": r"\lnot ", "^": r"\oplus", "%": r"\bmod", "//": r"\mathbin{//}"}
TEST = LOOSE - 1  # the level of a comparison
# Everything is escaped in math mode, the only one in which all three typesetters agree.
ESCAPES = {character: "\\" + character for character in "_{}$%&# "}
ESCAPES |= {"\\": r"\backslash ", "~": r"{\sim}", "^": r"{\wedge}", "'": r"\text{'}"}
ESCAPES |= {'"': r'\texttt{"}', "`": r"\text{`}", "…": r"\ldots "}


def escaped(text: str) -> str:
    """Any text, as itself."""

    def piece(match: re.Match[str]) -> str:
        found = match[0]
        if found in ESCAPES:
            return ESCAPES[found]
        return rf"\text{{{found}}}" if found.isalnum() or not found.isascii() else f"{{{found}}}"

    return re.sub(r"[^\W_]+|.", piece, printable(text))


class Typesetting(Plain):
    ONE_BEFORE_A_TRUTH = ()

    def at(self, level: int, part: Text) -> str:
        """Where a test stands for a number, it is an indicator."""
        if part.level == TEST and level > TEST:
            return rf"\mathbf{{1}}\left[{part.text}\right]"
        return super().at(level, part)

    def counted(self, term: Term, part: Text) -> Text:
        return part

    def operator(self, symbol: str, parts: Sequence[Text]) -> Text:
        text = super().operator(symbol, parts)
        return text._replace(level=TEST) if symbol in TRUTHS and text.level == LOOSE else text

    def subscripted(self, part: Text, index: str) -> Text:
        is_bare = part.level == ATOM and not re.search("[_(]", part.text)
        return Text(f"{part.text if is_bare else self.bracketed(self.at(LOOSE, part))}_{{{index}}}")

    def name(self, name: str) -> str:
        """x, w_1, b2 and theta_old become a letter with a subscript."""
        match = re.fullmatch(rf"({GREEK.pattern}|[A-Za-z])(?:([0-9]+)|_(\w+))?", name)
        if match is None:
            return f"{{{escaped(name)}}}"
        letter, index = (
            match[1] if len(match[1]) == 1 else f"{{\\{match[1]}}}",
            match[2] or match[3],
        )
        if not index:
            return letter
        is_simple = re.fullmatch("[0-9]+|[A-Za-z]", index)
        return f"{letter}_{{{index if is_simple else escaped(index)}}}"

    def verbatim(self, text: str) -> str:
        if text in OPERATORS:
            return OPERATORS[text]
        pieces = re.split(r"([][(),.:=<>+*/-]| |[0-9]+(?![\w]))", text)
        return "".join(piece if k % 2 else escaped(piece) for k, piece in enumerate(pieces))

    def bracketed(self, text: str) -> str:
        is_tall = any(command in text for command in (r"\frac", r"\sum", r"\begin"))
        return rf"\left({text}\right)" if is_tall else f"({text})"

    def derivative(self, cost: str, variable: str) -> Text:
        return Text(rf"\frac{{\partial {cost}}}{{\partial {variable}}}", POWER)

    def digits(self, number: Fraction) -> str:
        is_whole = number.denominator == 1 and number < 10**9
        text = str(number) if is_whole else repr(float(number)).removesuffix(".0")
        mantissa, _, exponent = text.partition("e")
        if not exponent:
            return text
        scale = "" if mantissa == "1" else rf"{mantissa} \times "
        return f"{{{scale}10^{{{int(exponent)}}}}}"

    def quotient(self, above: list[tuple[Text, bool]], below: list[tuple[Text, bool]]) -> Text:
        if not below:
            return self.factors(above)
        # Tensors and derivatives stay out of a fraction, which gives the familiar 1/n in front.
        are_scalars = all(is_scalar for _, is_scalar in below)
        outside = [f for f in above if (are_scalars and not f[1]) or r"\partial" in f[0].text]
        is_one_letter = len(above) == 1 and re.fullmatch(r"[A-Za-z](_\{\w+\})?", above[0][0].text)
        if outside and not is_one_letter:
            inside = [factor for factor in above if factor not in outside] or [(Text("1"), True)]
            is_scalar = all(is_scalar for _, is_scalar in inside + below)
            return self.factors([(self.quotient(inside, below), is_scalar), *outside])
        top, bottom = (self.at(LOOSE, self.factors(side)) for side in (above, below))
        return Text(rf"\frac{{{top}}}{{{bottom}}}", POWER)

    def factors(self, factors: list[tuple[Text, bool]]) -> Text:
        if len(factors) == 1:
            return factors[0][0]
        tensors = sum(not is_scalar for _, is_scalar in factors)
        text, seen_tensor = "", False
        for position, (part, is_scalar) in enumerate(factors):
            # A matrix product or a sum needs no brackets if it ends the line as the only tensor.
            is_last = position == len(factors) - 1 and tensors < 2 and part.text[0] != "-"
            written = self.at(SIGNED if is_last else POWER, part)
            if seen_tensor and not is_scalar:
                text += r" \odot "
            elif text:
                is_figure = re.match(r"\{*[0-9]|\\mathbf\{1", written)
                text += r" \cdot " if is_figure else r"\,"
            text += written
            seen_tensor |= not is_scalar
        return Text(text, PRODUCT)

    def power(self, base: Text, exponent: Text) -> Text:
        return Text(f"{self.at(ATOM, base)}^{{{exponent.text}}}", POWER)

    def raised(self, term: Term, base: Text, exponent: Text) -> Text:
        return self.power(base, Text(rf"\odot {exponent.text}") if is_matrix(term) else exponent)

    def product(self, term: Product, parts: Sequence[Text]) -> Text:
        """Division by a matrix is marked as entrywise, and so is a power of one."""
        pairs = list(zip(term.powers.items(), parts, strict=True))
        below = [(base, -e, part) for (base, e), part in pairs if e < 0 and is_matrix(base)]
        if not below:
            return super().product(term, parts)
        above = {base: e for base, e in term.powers.items() if e > 0 or not is_matrix(base)}
        texts = [part for (base, _), part in pairs if base in above]
        top = super().product(Product(term.coefficient, above), texts)
        bottom = super().product(
            Product(Fraction(1), {base: e for base, e, _ in below}), [p for *_, p in below]
        )
        return self._divided(top, bottom)

    def _divided(self, top: Text, bottom: Text) -> Text:
        return Text(rf"{self.at(PRODUCT, top)} \oslash {self.at(POWER, bottom)}", PRODUCT)

    def symbol(self, term: Symbol) -> Text:
        text = super().symbol(term)
        if isinstance(term, Bound) and term.counter:
            return self.subscripted(text, f"{self.symbol(term.counter).text}-1")
        return text
