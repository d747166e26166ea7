"""The table of the ops that have a notation of their own in LaTeX.

An entry is called as `entry(style, term, *operands)`, where `style` is the `Latex` writer, and the
operands have been written already. It returns a `Text`, or None to leave the call to the entry for
a base class. A call that no entry takes is spelled as in plain text.

A `Text` has a *level*, such as SUM or POWER, which says how tightly it binds. `style.at(level, x)`
puts x in brackets if it binds less tightly than that. plain.py lists the levels.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from minitheano.graph.arithmetic import abs_, exp, switch, times, true_div
from minitheano.graph.elementwise import Elementwise
from minitheano.graph.indexing import Subtensor
from minitheano.graph.products import Dot
from minitheano.graph.reductions import Mean, Sum
from minitheano.graph.subscripts import SLOT
from minitheano.ops.elementwise.arithmetic import sqr
from minitheano.ops.elementwise.functions import sqrt
from minitheano.ops.linalg.matrices import det, matrix_inverse
from minitheano.ops.shapes.broadcasting import Length
from minitheano.study.maths import terms
from minitheano.study.maths.latex_names import escaped
from minitheano.study.maths.matrices import TRANSPOSE, VECTOR, counted
from minitheano.study.maths.plain import LOOSE, POWER, PRODUCT, SIGNED, SUM, Text
from minitheano.study.maths.terms import Product, Symbol, Term, operands_of

if TYPE_CHECKING:
    from minitheano.study.maths.latex import Latex

# Of a matrix, these have a second meaning, as e^A is the matrix exponential. So they get a `_mark`.
MATRIX_FUNCTIONS = {"exp", "log", "sin", "cos", "tan", "sinh", "cosh"}
FUNCTIONS = {
    name: "\\" + name for name in [*MATRIX_FUNCTIONS, "tanh", "arcsin", "arccos", "arctan"]
}
FUNCTIONS |= {"sigmoid": r"\sigma", "maximum": r"\max", "minimum": r"\min"}
OPERATOR_NAMES = {
    "one_hot": "onehot",
    "trace": "tr",
    "diag": "diag",
    "diagonal": "diagonal",
    det: "det",
}
BOLD_LETTERS = {"eye": "I", "ones": "1", "ones_like": "1", "zeros": "0", "zeros_like": "0"}
LARGEST_INDEXED = 60  # symbols and operations: a larger summand has its index outside its brackets


# Functions that work entry by entry.


def _mark(*operands: Text) -> str:
    """The sign that a function is applied to each entry of a matrix."""
    return r"_{\odot}" if any(x.ndim > 1 for x in operands) else ""


def _function(style: Latex, term: Term, *operands: Text) -> Text | None:
    op = term.op
    if op.symbol:
        return None
    name = FUNCTIONS.get(op.name) or escaped(style.numbered(op, f"{op.name}(")[:-1])
    mark = _mark(*operands) if op.name in MATRIX_FUNCTIONS else ""
    return Text(name + mark + style.bracketed(", ".join(style.at(LOOSE, x) for x in operands)))


def _square_root(style: Latex, term: Term, x: Text) -> Text:
    if x.ndim > 1:
        return style.power(x, Text("1/2"))
    return Text(rf"\sqrt{{{style.at(LOOSE, x)}}}", POWER)


def _exponential(style: Latex, term: Term, x: Text) -> Text | None:
    """exp(x) is written e^x if x is short, and otherwise stays exp(...)."""
    is_short = x.ndim < 2 and term.parts[0].size <= 5 and r"\frac" not in x.text
    return style.power(Text("e"), x) if is_short else None


def _cases(style: Latex, term: Term, condition: Text, *branches: Text) -> Text:
    chosen, other = (style.at(LOOSE, branch) for branch in branches)
    rows = rf"{chosen} & \text{{if }} {condition.text} \\ {{{other}}} & \text{{otherwise}}"
    return Text(rf"\begin{{cases}} {rows} \end{{cases}}", SUM)


# Vectors and matrices.


def _matrix_product(style: Latex, term: Term, left: Text, right: Text) -> Text | None:
    """A vector is a column. A product of products needs no brackets."""
    form = term.op.depth, left.ndim, right.ndim
    levels = [SIGNED if operands_of(part, Dot) else POWER for part in term.parts]
    if form == (0, 1, 1):  # an outer product
        right = style.superscripted(right, r"\top")
    elif form == (1, 1, 1):  # an inner product
        left = style.superscripted(left, r"\top")
    elif form == (1, 1, 2):  # dot(v, A) is Aᵀ v
        left, right, levels = style.superscripted(right, r"\top"), left, levels[::-1]
    elif form not in ((1, 2, 1), (1, 2, 2)):
        return None
    gap = r"\," if right.text.startswith((r"\text", r"{\text")) else " "  # a space before a word
    return Text(gap.join(map(style.at, levels, (left, right))), SIGNED)


def _transpose(style: Latex, term: Term, a: Text) -> Text:
    if a.level == POWER and term.parts[0].op == matrix_inverse:  # A⁻¹ becomes A⁻ᵀ
        return Text(a.text.removesuffix("1}") + r"\top}", POWER)
    return style.superscripted(a, r"\top")


def _norm(style: Latex, term: Term, x: Text, order: Text | None = None) -> Text:
    index = f"_{{{order.text}}}" if order else "_{F}" if x.ndim > 1 else ""
    return Text(rf"\left\|{style.at(LOOSE, x)}\right\|{index}")


def _bold_letter(style: Latex, term: Term, *sides: Text) -> Text:
    """I, 1 or 0. The size is left out if it all comes from one array."""
    arrays = {operands_of(part, Length) for part in term.parts}
    is_implied = term.op.endswith("like") or (len(arrays) == 1 and () not in arrays)
    size = r" \times ".join(style.at(PRODUCT, side) for side in sides)
    return Text(rf"\mathbf{{{BOLD_LETTERS[term.op]}}}" + ("" if is_implied else f"_{{{size}}}"))


def _operator_name(style: Latex, term: Term, x: Text, *others: Text) -> Text:
    inside = style.at(LOOSE, x)
    if term.op == "one_hot" and not x.ndim:  # one unit vector
        return Text(rf"\mathbf{{e}}_{{{inside}}}")
    return Text(rf"\operatorname{{{OPERATOR_NAMES[term.op]}}}{style.bracketed(inside)}")


def _subscript(style: Latex, term: Term, x: Text, *places: Text) -> Text | None:
    """x[i, 0] has subscripts. A slice or an array of indices stays in square brackets."""
    pattern = term.op.pattern
    are_single = pattern and all(item == SLOT or type(item) is int for item in pattern)
    if not are_single or any(place.ndim for place in places):
        return None
    slots = (style.at(LOOSE, place) for place in places)
    return style.subscripted(x, ",".join(next(slots) if k == SLOT else str(k) for k in pattern))


# Lengths, and sums over an index.


def _length(style: Latex, term: Term, *operands: Text) -> Text | None:
    """The length of a named array is N, with a subscript that says which array and which axis."""
    (array,), axis = term.parts, term.op.axis
    if not isinstance(array, Symbol):
        return None
    name = style.symbol(array).text
    # `Latex.with_letters` later shortens this text to one letter. No name is written with these
    # braces, so a search finds only the length.
    letter = f"{{N_{{{name}{f',{axis}' if axis else ''}}}}}"
    kinds = {(1, 0): "length", (2, 0): "number of rows", (2, 1): "number of columns"}
    kind = kinds.get((array.ndim, axis), f"length of axis {axis}")
    style.lengths[letter] = rf"\text{{ is the {kind} of }} {name}"
    return Text(letter)


def _count(style: Latex, length: Term) -> str | None:
    """The number of entries that a sum runs over, if there is a short way to write it."""
    if length.value is not None:
        return style.digits(length.value)
    text = (operands_of(length, Length) and _length(style, length)) or style.texts.get(length)
    return style.at(POWER, text) if text else None


def _total(style: Latex, term: Term, summand: Text) -> Text | None:
    """A sum of all the entries has a Σ and an index for each axis. A mean has 1/N in front."""
    op, (x,) = term.op, term.parts
    counts = [count for length in term.summed_lengths if (count := _count(style, length))]
    are_counted, is_mean = len(counts) == len(op.axes), isinstance(op, Mean)
    if is_mean and not (counts and are_counted):
        return None
    if not is_mean and term.is_scalar and [x.coefficient, *x.powers.values()] == [1, 2]:
        return style.superscripted(_norm(style, term, style.texts[x.parts[0]]), "2")
    taken = {*style.names.values(), *re.findall(r"\\sum_\{([a-z])", summand.text)}
    letters = [letter for letter in "ijklmnrs" if letter not in taken][: len(op.axes)]
    if term.is_scalar and len(letters) == len(op.axes):
        signs = "".join(
            rf"\sum_{{{i}=1}}^{{{counts[k]}}}" if are_counted else rf"\sum_{{{i}}}"
            for k, i in enumerate(letters)
        )
        summand = _entry(style, x, letters)
    else:
        kept = r",\ \text{kept}" if op.keepdims else ""
        signs = rf"\sum_{{\text{{axis }}{','.join(map(str, op.axes))}{kept}}}"
    share = r"\frac{1}{" + r" \cdot ".join(counts) + "}" if is_mean else ""
    level = POWER if summand.text.startswith("-") else PRODUCT
    return Text(f"{share}{signs} {style.at(level, summand)}", SIGNED)


def _entry(style: Latex, term: Term, indices: Sequence[str]) -> Text:
    """One entry of `term`, with the indices moved inwards: entry i of (v - x)² is (vᵢ - x)²."""
    indices = indices[len(indices) - term.ndim :]
    if indices and term.size <= LARGEST_INDEXED and term not in style.abbreviated:
        if isinstance(term, terms.Sum | Product) or isinstance(term.op, Elementwise):
            return style.write(term, [_entry(style, part, indices) for part in term.parts])
        if term.op == Subtensor((SLOT, SLOT)) and term.ndim == 1:
            table, rows, labels = term.parts  # entry i of p[arange(n), y] is p at (i, yᵢ)
            if counted(rows) and labels.pattern == VECTOR:
                return _entry(style, table, [*indices, _entry(style, labels, indices).text])
    kept = ["1" if stretches else k for k, stretches in zip(indices, term.pattern, strict=True)]
    joint = "" if all(len(k) == 1 for k in kept) else ","
    return style.subscripted(style.texts[term], joint.join(kept)) if kept else style.texts[term]


LATEX_CALLS: dict[Any, Any] = {
    times: lambda style, term, *factors: style.factors(factors),
    true_div: lambda style, term, x, y: style.quotient([x], [y]),
    sqr: lambda style, term, x: style.power(x, Text("2")),
    sqrt: _square_root,
    abs_: lambda style, term, x: Text(rf"\left|{style.at(LOOSE, x)}\right|{_mark(x)}"),
    exp: _exponential,
    switch: _cases,
    Elementwise: _function,
    Dot: _matrix_product,
    TRANSPOSE: _transpose,
    matrix_inverse: lambda style, term, a: style.superscripted(a, "-1"),
    "norm": _norm,
    **dict.fromkeys(BOLD_LETTERS, _bold_letter),
    **dict.fromkeys(OPERATOR_NAMES, _operator_name),
    Subtensor: _subscript,
    Length: _length,
    Sum: _total,
    Mean: _total,
}
