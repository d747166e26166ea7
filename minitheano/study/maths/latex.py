"""Functions, matrices, sums over an index and loops in LaTeX. `typesetting.py` has the rest."""

import re
from collections.abc import Sequence
from functools import cached_property

from minitheano.graph.arithmetic import abs_, exp, power, switch, times, true_div
from minitheano.graph.elementwise import Elementwise
from minitheano.graph.indexing import ARange, Subtensor
from minitheano.graph.products import Dot
from minitheano.graph.reductions import Mean, Reduction, Sum
from minitheano.graph.shapes import DimShuffle
from minitheano.graph.subscripts import SLOT
from minitheano.ops.elementwise.arithmetic import sqr
from minitheano.ops.elementwise.functions import sqrt
from minitheano.ops.linalg.matrices import det, matrix_inverse
from minitheano.ops.shapes.broadcasting import Length
from minitheano.study.maths.plain import LOOSE, POWER, PRODUCT, SIGNED, SUM, Text
from minitheano.study.maths.terms import (
    Call,
    Repetition,
    Symbol,
    Term,
    as_scalars,
    is_entrywise,
    is_matrix,
    operands_of,
    split,
    value_of,
)
from minitheano.study.maths.typesetting import Typesetting, escaped

__all__ = ["Latex", "escaped"]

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
MATRIX_FUNCTIONS = {"exp", "log", "sin", "cos", "tan", "sinh", "cosh"}  # which a matrix has too
OPERATOR_NAMES = {"one_hot": "onehot", "trace": "tr", "diag": "diag", "diagonal": "diagonal"}
LARGEST_INDEXED = 60  # symbols and operations: a larger summand has its index outside


class Latex(Typesetting):
    def repetition(self, term: Repetition) -> Text:
        """[row | the recurrence and where it starts], for each t below the number of steps."""
        counter, steps, row = (
            self.at(LOOSE, self.texts[t]) for t in (term.counter, term.steps, term.row)
        )
        rules = []
        for earlier, first, new in term.states:
            name = Text(self.name(self.names[earlier.variable]))
            now, start = (self.subscripted(name, index).text for index in (counter, "-1"))
            rules += [f"{now} = {self.at(SUM, self.texts[new])}"]
            rules += [f"{start} = {self.at(SUM, self.texts[first])}"]
            row = now if new is term.row else row
        rules += [rf"\text{{until }} {self.texts[term.stop].text}"] if term.stop else []
        given = r" \;\middle|\; \begin{array}{l} " + r" \\ {}".join(rules) + r" \end{array}"
        which = f"{counter} < {steps}" if term.is_stack else rf"\text{{last }} {counter} < {steps}"
        return Text(rf"\left[{row}{given if rules else ''}\right]_{{{which}}}", POWER)

    def call(self, term: Call, parts: Sequence[Text]) -> Text:
        if isinstance(term.op, Elementwise):
            return self._entrywise(term.op, term, parts)
        return (
            self._on_matrices(term, parts)
            or self._on_axes(term, parts)
            or super().call(term, parts)
        )

    def _entrywise(self, op: Elementwise, term: Call, parts: Sequence[Text]) -> Text:
        mark = r"_{\odot}" if is_matrix(term) else ""
        inside = ", ".join(self.at(LOOSE, part) for part in parts)
        if op is true_div and is_matrix(term.parts[1]):
            return self._divided(*parts)
        if op is times or op is true_div:
            factors = [(text, part.is_scalar) for text, part in zip(parts, term.parts, strict=True)]
            return self.factors(factors) if op is times else self.quotient(factors[:1], factors[1:])
        if op is power or op is sqr or (op is sqrt and mark):
            exponent = (
                self.at(SIGNED if mark else LOOSE, parts[1])
                if op is power
                else "2"
                if op is sqr
                else "1/2"
            )
            return self.raised(term, parts[0], Text(exponent))
        if op is sqrt:
            return Text(rf"\sqrt{{{inside}}}", POWER)
        if op is abs_:
            return Text(rf"\left|{inside}\right|{mark}")
        if op is exp and not mark and term.parts[0].size <= 5 and r"\frac" not in inside:
            return self.power(Text("e"), Text(inside))
        if op is switch:
            chosen, other = (self.at(LOOSE, part) for part in parts[1:])
            rows = rf"{chosen} & \text{{if }} {parts[0].text} \\ {{{other}}} & \text{{otherwise}}"
            return Text(rf"\begin{{cases}} {rows} \end{{cases}}", SUM)
        if op.symbol:
            return super().call(term, parts)
        function = FUNCTIONS.get(op.name) or escaped(self._numbered(op, f"{op.name}(")[:-1])
        return Text(
            function + (mark if op.name in MATRIX_FUNCTIONS else "") + self.bracketed(inside)
        )

    def _on_matrices(self, term: Call, parts: Sequence[Text]) -> Text | None:
        op = term.op
        inside = self.at(LOOSE, parts[0]) if parts else ""
        if isinstance(op, Dot):
            return self._matrix_product(op, term, *parts)
        if op == DimShuffle((1, 0)):
            if parts[0].level == POWER and operands_of(term.parts[0], matrix_inverse):
                return Text(parts[0].text.removesuffix("1}") + r"\top}", POWER)
            return self._transposed(parts[0])
        if op == matrix_inverse:
            return self.power(parts[0], Text("-1"))
        if op == "norm":
            return self._norm(term.parts[0], parts[1].text if parts[1:] else "")
        if op in ("eye", "ones", "zeros", "ones_like", "zeros_like"):
            letter = {"e": "I", "o": "1", "z": "0"}[str(op)[0]]
            arrays = {operands_of(part, Length) for part in term.parts}  # that give it its size
            is_implied = str(op).endswith("like") or (len(arrays) == 1 and () not in arrays)
            size = r" \times ".join(self.at(PRODUCT, part) for part in parts)
            return Text(rf"\mathbf{{{letter}}}" + ("" if is_implied else f"_{{{size}}}"))
        if op == "one_hot" and term.parts[0].is_scalar:
            return self.subscripted(Text(r"\mathbf{e}"), inside)
        name = "det" if op == det else OPERATOR_NAMES.get(op) if isinstance(op, str) else None
        return Text(rf"\operatorname{{{name}}}{self.bracketed(inside)}") if name else None

    def _norm(self, x: Term, order: str) -> Text:
        order = order or ("F" if is_matrix(x) else "")
        return Text(
            rf"\left\|{self.at(LOOSE, self.texts[x])}\right\|" + (order and f"_{{{order}}}")
        )

    def _on_axes(self, term: Call, parts: Sequence[Text]) -> Text | None:
        op = term.op
        if isinstance(op, Length):
            return Text(length) if (length := self._length(term)) else None
        if isinstance(op, Subtensor) and all(part.is_scalar for part in term.parts[1:]):
            slots = (self.at(LOOSE, part) for part in parts[1:])
            if op.pattern and all(entry == SLOT or type(entry) is int for entry in op.pattern):
                return self.subscripted(
                    parts[0], ",".join(next(slots) if k == SLOT else str(k) for k in op.pattern)
                )
        return self._total(op, term) if isinstance(op, Sum | Mean) else None

    def _length(self, term: Term) -> str | None:
        """N with a subscript that says whose length it is, if that is a named array."""
        if (number := value_of(term)) is not None:
            return self.digits(number)
        if (
            not isinstance(term, Call)
            or not isinstance(term.op, Length)
            or not isinstance(array := term.parts[0], Symbol)
        ):
            return self.at(POWER, self.texts[term]) if term in self.texts else None
        name, axis = self.symbol(array).text, term.op.axis
        letter = (
            f"{{N_{{{name}{f',{axis}' if axis else ''}}}}}"  # no name is written with these braces
        )
        kind = "length" if len(array.pattern) == 1 else f"length of axis {axis}"
        kind = f"number of {'columns' if axis else 'rows'}" if len(array.pattern) == 2 else kind
        self.lengths[letter] = rf"\text{{ is the {kind} of }} {name}"
        return letter

    @cached_property
    def lengths(self) -> dict[str, str]:
        """Each length that has been written, with what it is in words."""
        return {}

    def _total(self, op: Reduction, term: Call) -> Text | None:
        """A sum of all the entries has an index for each axis. A mean is such a sum over N."""
        (x,) = term.parts
        counts = [count for count in map(self._length, term.lengths) if count]
        if isinstance(op, Mean) and not counts[len(op.axes) - 1 :]:
            return None
        coefficient, powers = split(x)
        if (
            isinstance(op, Sum)
            and term.is_scalar
            and coefficient == 1
            and [*powers.values()] == [2]
        ):
            return self.power(self._norm(x.parts[0], ""), Text("2"))
        taken = {*self.names.values(), *re.findall(r"\\sum_\{([a-z])", self.texts[x].text)}
        letters = [letter for letter in "ijklmnrs" if letter not in taken][: len(op.axes)]
        if term.is_scalar and len(letters) == len(op.axes):
            limits = (
                [f"=1}}^{{{n}}}" for n in counts]
                if len(counts) == len(letters)
                else ["}"] * len(letters)
            )
            signs = "".join(rf"\sum_{{{k}{limit}" for k, limit in zip(letters, limits, strict=True))
            summand = self._entry(x, letters)
        else:
            kept = r",\ \text{kept}" if op.keepdims else ""
            signs = rf"\sum_{{\text{{axis }}{','.join(map(str, op.axes))}{kept}}}"
            summand = self.texts[x]
        share = r"\frac{1}{" + r" \cdot ".join(counts) + "}" if isinstance(op, Mean) else ""
        level = POWER if summand.text.startswith("-") else PRODUCT
        return Text(f"{share}{signs} {self.at(level, summand)}", SIGNED)

    def _entry(self, term: Term, indices: Sequence[str]) -> Text:
        """One entry of `term`, with the indices moved inside whatever works entry by entry."""
        indices = indices[len(indices) - len(term.pattern) :]
        is_open = term.size <= LARGEST_INDEXED and term not in self.abbreviated
        if is_open and indices and is_entrywise(term):
            return self.write(as_scalars(term), [self._entry(part, indices) for part in term.parts])
        if is_open and len(indices) == 1 and isinstance(term, Call) and term.parts:
            table, *places = term.parts
            is_pick = term.op == Subtensor((SLOT, SLOT)) and places[1].pattern == (False,)
            if is_pick and [value_of(k) for k in operands_of(places[0], ARange)[::2]] == [0, 1]:
                return self._entry(table, [indices[0], self._entry(places[1], indices).text])
        kept = ["1" if stretches else k for k, stretches in zip(indices, term.pattern, strict=True)]
        joint = "" if all(len(k) == 1 for k in kept) else ","
        return self.subscripted(self.texts[term], joint.join(kept)) if kept else self.texts[term]

    def _transposed(self, part: Text) -> Text:
        return self.power(part, Text(r"\top"))

    def _matrix_product(self, op: Dot, term: Call, left: Text, right: Text) -> Text | None:
        """A vector is a column. A product of products needs no brackets."""
        form = (op.depth, *(len(part.pattern) for part in term.parts))
        levels = [SIGNED if operands_of(part, Dot) else POWER for part in term.parts]
        if form == (0, 1, 1):
            right = self._transposed(right)
        elif form == (1, 1, 1):
            left = self._transposed(left)
        elif form == (1, 1, 2):
            left, right, levels = self._transposed(right), left, levels[::-1]
        elif form not in ((1, 2, 1), (1, 2, 2)):
            return None
        gap = r"\," if right.text.startswith((r"\text", r"{\text")) else " "  # before a word
        return Text(self.at(levels[0], left) + gap + self.at(levels[1], right), SIGNED)
