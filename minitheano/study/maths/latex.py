r"""How each kind of term is written in LaTeX. It suits amsmath, KaTeX and MathJax.

A matrix product is juxtaposition, and an entrywise product of tensors is \odot.
"""

import re
from collections.abc import Sequence
from fractions import Fraction

from minitheano.graph.arithmetic import abs_, exp, switch, times, true_div
from minitheano.graph.elementwise import Elementwise
from minitheano.graph.products import Dot
from minitheano.graph.reductions import Sum
from minitheano.graph.shapes import DimShuffle
from minitheano.ops.elementwise.functions import sqrt
from minitheano.study.maths.plain import ATOM, LOOSE, POWER, PRODUCT, SIGNED, SUM, Plain, Text
from minitheano.study.maths.terms import Call
from minitheano.study.names import printable

GREEK = re.compile(
    "alpha|beta|gamma|delta|epsilon|zeta|eta|theta|kappa|lambda|mu|nu|xi|pi|rho|sigma|tau|phi|chi"
    "|psi|omega|Gamma|Delta|Theta|Lambda|Pi|Sigma|Phi|Psi|Omega"
)
FUNCTIONS = {"sigmoid": r"\sigma", "maximum": r"\max", "minimum": r"\min"} | {
    name: "\\" + name
    for name in (
        "log",
        "exp",
        "sin",
        "cos",
        "tan",
        "sinh",
        "cosh",
        "tanh",
        "arcsin",
        "arccos",
        "arctan",
    )
}
OPERATORS = {"==": "=", "!=": r"\ne", "<=": r"\le", ">=": r"\ge", "&": r"\land", "|": r"\lor"}
OPERATORS |= {"~": r"\lnot ", "^": r"\oplus", "%": r"\bmod", "//": r"\mathbin{//}"}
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


class Latex(Plain):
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
        text = str(number) if number.denominator == 1 and number < 10**9 else f"{float(number):.7g}"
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
        if outside:
            inside = [factor for factor in above if factor not in outside] or [(Text("1"), True)]
            is_scalar = all(is_scalar for _, is_scalar in inside + below)
            return self.factors([(self.quotient(inside, below), is_scalar), *outside])
        return Text(rf"\frac{{{self.factors(above).text}}}{{{self.factors(below).text}}}", POWER)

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
                text += r" \cdot " if written.lstrip("{")[0].isdigit() else r"\,"
            text += written
            seen_tensor |= not is_scalar
        return Text(text, PRODUCT)

    def power(self, base: Text, exponent: Text) -> Text:
        return Text(f"{self.at(ATOM, base)}^{{{exponent.text}}}", POWER)

    def call(self, term: Call, parts: Sequence[Text]) -> Text:
        op = term.op
        if op is times or op is true_div:
            factors = [(text, part.is_scalar) for text, part in zip(parts, term.parts, strict=True)]
            return self.factors(factors) if op is times else self.quotient(factors[:1], factors[1:])
        if isinstance(op, Dot) and (product := self._matrix_product(op, term, *parts)):
            return product
        if op == DimShuffle((1, 0)):
            return self._transposed(parts[0])
        if isinstance(op, Sum):
            axes = "" if term.is_scalar else rf"_{{\text{{axis }}{','.join(map(str, op.axes))}}}"
            return Text(rf"\sum{axes} {self.at(PRODUCT, parts[0])}", SIGNED)
        if op is sqrt:
            return Text(rf"\sqrt{{{parts[0].text}}}", POWER)
        if op is abs_:
            return Text(rf"\left|{parts[0].text}\right|")
        if op is exp and term.parts[0].size <= 5 and r"\frac" not in parts[0].text:
            return self.power(Text("e"), parts[0])
        if op is switch:
            condition, chosen, other = (part.text for part in parts)
            rows = rf"{chosen} & \text{{if }} {condition} \\ {{{other}}} & \text{{otherwise}}"
            return Text(rf"\begin{{cases}} {rows} \end{{cases}}", SUM)
        if op == "one_hot":
            return Text(r"\operatorname{onehot}" + self.bracketed(parts[0].text))
        if isinstance(op, Elementwise) and not op.symbol:
            function = FUNCTIONS.get(op.name, escaped(op.name))
            return Text(function + self.bracketed(", ".join(self.at(LOOSE, p) for p in parts)))
        return super().call(term, parts)

    def _transposed(self, part: Text) -> Text:
        return self.power(part, Text(r"\top"))

    def _matrix_product(self, op: Dot, term: Call, left: Text, right: Text) -> Text | None:
        """A vector is a column."""
        form = (op.depth, *(len(part.pattern) for part in term.parts))
        if form == (0, 1, 1):
            right = self._transposed(right)
        elif form == (1, 1, 1):
            left = self._transposed(left)
        elif form == (1, 1, 2):
            left, right = self._transposed(right), left
        elif form not in ((1, 2, 1), (1, 2, 2)):
            return None
        return Text(f"{self.at(POWER, left)} {self.at(POWER, right)}", SIGNED)
