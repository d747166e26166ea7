"""`einsum`, which writes sums of products in Einstein's notation.

In "bij,bkj->bik", each letter is a *label* for an axis. The operands are multiplied entry by entry,
with equal labels lined up, and every label that is not after the arrow is summed over.

There is no op for this. The operands are combined two at a time, and each pair becomes one matrix
product. So `einsum` is as quick as `@`, and needs no derivative rule of its own.
"""

import math
import sys
from functools import partial, reduce
from string import ascii_lowercase, ascii_uppercase
from typing import Any, NamedTuple

import numpy as np

from minitheano.graph.arithmetic import eq
from minitheano.graph.elementwise import cast
from minitheano.graph.extents import axes_of
from minitheano.graph.products import Dot
from minitheano.graph.shapes import dimshuffle
from minitheano.graph.variables import Variable
from minitheano.ops.arguments import other_axes
from minitheano.ops.elementwise.dtypes import in_one_dtype, promote
from minitheano.ops.elementwise.identities import Provided
from minitheano.ops.linalg.products import MatMul
from minitheano.ops.shapes.broadcasting import Length, addbroadcast
from minitheano.ops.shapes.creation import arange
from minitheano.ops.shapes.lengths import present_length
from minitheano.ops.shapes.reshaping import reshape

LETTERS = ascii_uppercase + ascii_lowercase
GUESSED_LENGTH = 100  # for an axis of unknown length. It affects only the order of the products


def einsum(*arguments: Any, optimize: Any = True) -> Variable:
    """As `np.einsum(subscripts, *operands)`: a sum of products, in Einstein's notation.

    `np.einsum_path` chooses the order of the products, and `optimize` is its argument. With False,
    they go from left to right.

    >>> T.einsum("ij,j->i", [[1, 2], [3, 4]], [1, 10]).eval().tolist()
    [21, 43]
    """
    subscripts, operands = _as_text(*arguments)
    operands = in_one_dtype(promote(operands))
    inputs, output = _labels(subscripts, operands)
    terms = [_simplified(Term(x, labels)) for x, labels in zip(operands, inputs, strict=True)]

    for positions in _path(terms, output, optimize):
        first, *others = [terms[k] for k in positions]
        terms = [term for k, term in enumerate(terms) if k not in positions]
        while others:
            second = others.pop(0)
            needed = output + "".join(term.labels for term in terms + others)
            first = _product(first, second, needed)
        terms.append(first)
    (result,) = terms
    return cast(result.summed_to(output).arranged(output), operands[0].dtype)


class Term(NamedTuple):
    """An operand or a partial result, with a label for each of its axes."""

    x: Variable
    labels: str

    def lengths(self, labels: str) -> list[Variable]:
        return [Length(self.labels.index(label))(self.x) for label in labels]

    def arranged(self, labels: str) -> Variable:
        """`x` with its axes in this order. A label that it lacks gets an axis of length 1."""
        order = [self.labels.index(label) if label in self.labels else "x" for label in labels]
        return self.x if labels == self.labels else dimshuffle(self.x, order)

    def summed_to(self, needed: str) -> "Term":
        """The sum over the labels that are not `needed`."""
        axes = [axis for axis, label in enumerate(self.labels) if label not in needed]
        return Term(self.x.sum(axes), _among(self.labels, needed)) if axes else self


def _among(labels: str, others: str) -> str:
    return "".join(label for label in labels if label in others)


def _without(labels: str, others: str) -> str:
    return "".join(label for label in labels if label not in others)


def _product(a: Term, b: Term, needed: str) -> Term:
    """Multiply two terms, and sum over every label that is not `needed` later.

    Each remaining label has one of four roles. In "bij,bkj->bik", b numbers the matrices of a
    *stack*, i numbers the *rows* of each product, k numbers its *columns*, and the *inner* label j
    is summed over.
    """
    a, b = a.summed_to(needed + b.labels), b.summed_to(needed + a.labels)
    common = _among(a.labels, b.labels)
    stack, inner = _among(common, needed), _without(common, needed)
    rows, columns = _without(a.labels, common), _without(b.labels, common)
    labels = stack + rows + columns
    if not inner:
        return Term(a.arranged(labels) * b.arranged(labels), labels)

    left, right = a.arranged(stack + rows + inner), b.arranged(stack + inner + columns)
    if not stack:
        return Term(Dot(len(inner))(left, right), labels)
    if len(rows) == len(inner) == len(columns) == 1:
        return Term(MatMul()(left, right), labels)

    # `@` wants one axis for each role. So merge the axes that share a role, and split them again
    # afterwards.
    n_inner = math.prod(map(_agreed_length, inner, a.lengths(inner), b.lengths(inner)))
    left = reshape(left, [*a.lengths(stack), math.prod(a.lengths(rows)), n_inner])
    right = reshape(right, [*b.lengths(stack), n_inner, math.prod(b.lengths(columns))])
    shape = a.lengths(stack + rows) + b.lengths(columns)
    return Term(reshape(MatMul()(left, right), shape), labels)


def _agreed_length(label: str, first: Variable, second: Variable) -> Variable:
    problem = f"the axes that einsum labels {label!r} have different lengths."
    return Provided(problem)(first, eq(first, second))


def _simplified(term: Term) -> Term:
    """The term with no label twice, and with no axis of length 1.

    A repeated label, as in "ii", asks for a diagonal. An axis of length 1 holds the same value for
    every value of its label, so leaving the axis out is all that broadcasting takes.
    """
    x, labels = term
    for label in term.labels:
        axes = [axis for axis, other in enumerate(labels) if other == label]
        rest = other_axes(x, axes)
        if any(x.broadcastable[axis] for axis in axes):
            x, labels = dimshuffle(addbroadcast(x, *axes), rest), _without(labels, label)
        elif len(axes) > 1:
            lengths = [Length(axis)(x) for axis in axes]
            steps = arange(reduce(partial(_agreed_length, label), lengths))
            x = dimshuffle(x, rest + axes)[(..., *[steps] * len(axes))]
            labels = _without(labels, label) + label
    return Term(x, labels)


def _path(terms: list[Term], output: str, optimize: Any) -> list[Any]:
    """The order of the products: for each step, the positions in `terms` of those to combine.

    A step removes those terms from the list, and appends their product.
    """
    lengths: dict[str, int] = {}  # of the labels whose lengths can be told now
    for x, labels in terms:
        for label, axis in zip(labels, axes_of(x), strict=True):
            if known := present_length(axis, 0):
                lengths[label] = known
    shapes = [[lengths.get(label, GUESSED_LENGTH) for label in term.labels] for term in terms]
    inputs = ",".join(term.labels for term in terms)
    if optimize is True:
        # Lift NumPy's limit on memory. Under that limit, a step may combine more than two terms.
        optimize = "greedy", sys.maxsize
    subscripts = f"{inputs}->{_among(output, inputs)}"
    return np.einsum_path(subscripts, *map(_hollow, shapes), optimize=optimize)[0][1:]


def _hollow(shape: list[int]) -> Any:
    """An array of this shape whose entries take no memory."""
    return np.empty(shape, dtype=[])


# Reading the subscripts.


def _as_text(*arguments: Any) -> tuple[str, Any]:
    """The subscripts and the operands. NumPy also spells "AB,B->A" as (a, [0, 1], b, [1], [0])."""
    if len(arguments) < 2:
        raise TypeError('einsum takes subscripts and operands, as in einsum("ij,j->i", A, v).')
    if isinstance(arguments[0], str):
        return arguments[0].replace(" ", ""), arguments[1:]
    output = "->" + _letters(arguments[-1]) if len(arguments) % 2 else ""
    return ",".join(map(_letters, arguments[1::2])) + output, arguments[:-1:2]


def _letters(numbers: Any) -> str:
    letter_for: dict[Any, str] = dict(enumerate(LETTERS))
    letter_for[...] = "..."
    if not set(numbers) <= set(letter_for):
        raise ValueError(f"einsum's labels are a string, or lists of 0 to 51, unlike {numbers}.")
    return "".join(map(letter_for.__getitem__, numbers))


def _labels(subscripts: str, operands: list[Variable]) -> tuple[list[str], str]:
    """The labels of each operand, and of the result. Unused letters take the place of "..."."""
    try:  # NumPy checks the notation
        np.einsum_path(subscripts, *(_hollow([1] * x.ndim) for x in operands), optimize=False)
    except (ValueError, IndexError) as problem:
        raise ValueError(f"einsum cannot apply {subscripts!r} to {operands}. {problem}") from None

    written, arrow, output = subscripts.partition("->")
    if not arrow:  # the result has the labels that appear once, in alphabetical order
        output = "..." + "".join(label for label in LETTERS if written.count(label) == 1)
    # The axes that "..." stands for line up at their ends, as in broadcasting.
    spare, inputs = _without(LETTERS, subscripts), []
    for labels, x in zip(written.split(","), operands, strict=True):
        n_unnamed = x.ndim - len(labels.replace("...", ""))
        inputs.append(labels.replace("...", spare[:n_unnamed][::-1]))
    return inputs, output.replace("...", _among(spare, "".join(inputs))[::-1])
