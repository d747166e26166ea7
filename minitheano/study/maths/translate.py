"""Turn variables into terms: word for word, or simplified and without the plumbing.

A simplified term has its variable's values but may lack some of its axes, for which it relies on
broadcasting: `fill(x, 1)` is just 1. An op that counts entries, such as a sum or a matrix product,
asks for the `whole` term, which has them all.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from minitheano.graph.extents import Axis, axes_of
from minitheano.graph.node import Apply
from minitheano.graph.shapes import DimShuffle
from minitheano.graph.traverse import topological_order
from minitheano.graph.variables import Constant, Variable
from minitheano.ops.shapes.broadcasting import Length
from minitheano.ops.shapes.creation import Alloc
from minitheano.study.maths.algebra import Algebra
from minitheano.study.maths.lengths import Lengths
from minitheano.study.maths.terms import Term


class Translation:
    """Word for word: each op is a call. The variables in `symbols` are not looked into."""

    def __init__(self, algebra: Algebra, symbols: Mapping[Variable, Term]) -> None:
        self.algebra = algebra
        self.symbols = symbols
        self._terms: dict[Variable, Term] = {}

    def translate(self, variable: Variable) -> Term:
        for node in topological_order([variable], stop=self.symbols):
            self.visit(node)
        return self.term(variable)

    def visit(self, node: Apply) -> list[Term]:
        """The term for each output of `node`, whose inputs have been visited."""
        terms = self.meanings(node)
        self._terms.update(zip(node.outputs, terms, strict=True))
        return terms

    def knows(self, node: Apply) -> bool:
        """Whether `node` has been visited, and does not hide behind a name."""
        return all(v in self._terms and v not in self.symbols for v in node.outputs)

    def meanings(self, node: Apply) -> list[Term]:
        return [self.meaning(output, node) for output in node.outputs]

    def meaning(self, output: Variable, node: Apply) -> Term:
        return self.called(output, node, [self.term(operand) for operand in node.inputs])

    def called(self, output: Variable, node: Apply, parts: Sequence[Term]) -> Term:
        which = output.index if len(node.outputs) > 1 else None
        return self.algebra.call(node.op, parts, output.broadcastable, which)

    def term(self, variable: Variable) -> Term:
        if variable in self.symbols:
            return self.symbols[variable]
        if variable.owner:
            return self._terms[variable]
        is_number = isinstance(variable, Constant) and all(variable.broadcastable)
        if isinstance(variable, Constant) and is_number and not variable.name:
            number = variable.data.flat[0]
            if np.isfinite(number):
                return self.algebra.number(_as_meant(number + 0))
        return self.algebra.symbol(variable)


def _as_meant(number: Any) -> Fraction:
    """The number that a float stands for: 0.2 for the result of 1 - 0.8, and a third for 1 / 3.

    One that is nearly whole keeps its digits, since 1 - 1e-15 is there in order not to be 1.
    """
    written, rounded = Fraction(str(number)), Fraction(f"{number:.12g}")
    if rounded.denominator > 1 and rounded == Fraction(f"{number:.6g}"):
        return rounded
    simple = written.limit_denominator(100)
    return simple if type(number)(simple) == number else written


class ShapedTranslation(Translation):
    """Adds what it takes to leave shapes out where they are implied, and write them elsewhere."""

    def __init__(
        self, algebra: Algebra, symbols: Mapping[Variable, Term], lengths: Lengths
    ) -> None:
        super().__init__(algebra, symbols)
        self.lengths = lengths

    def whole(self, variable: Variable) -> Term:
        term = self.term(variable)
        missing = variable.ndim - len(term.pattern)
        if (True,) * missing + term.pattern != variable.broadcastable or (
            missing and term.is_scalar
        ):
            if term is self.algebra.zero:
                return self._filled("zeros", variable)
            return self.algebra.multiply(term, self._filled("ones", variable))
        if missing:
            padding = DimShuffle(("x",) * missing + tuple(range(len(term.pattern))))
            return self.algebra.call(padding, [term], variable.broadcastable)
        return term

    def length(self, axis: Axis) -> Term:
        source = self._source(axis)
        if isinstance(source, int):
            return self.algebra.number(source)
        node = source.variable.owner
        if node and isinstance(node.op, Alloc) and not self._is_symbol(source.variable):
            return self._model(node.inputs[1 + source.number])
        return self.algebra.call(Length(source.number), [self._model(source.variable)], ())

    def _filled(self, kind: str, variable: Variable) -> Term:
        sources = [self._source(axis) for axis in axes_of(variable)]
        models = [source.variable for source in sources if isinstance(source, Axis)]
        if variable.owner:
            models += variable.owner.inputs
        for model in filter(self._is_symbol, models):
            is_alike = model.broadcastable == variable.broadcastable
            if is_alike and sources == [self._source(axis) for axis in axes_of(model)]:
                return self.algebra.call(
                    f"{kind}_like", [self._model(model)], variable.broadcastable
                )
        lengths = [self.length(axis) for axis in axes_of(variable)]
        return self.algebra.call(kind, lengths, variable.broadcastable)

    def _source(self, axis: Axis) -> Axis | int:
        """The plainest axis that is as long as `axis`, among those that can be written."""
        plainest = self.lengths.plainest(axis)
        if isinstance(plainest, int):
            return plainest
        if self._is_symbol(plainest.variable) and not self.term(plainest.variable).free:
            return plainest
        while (node := axis.variable.owner) and not self._is_symbol(axis.variable):
            earlier = node.layouts[axis.variable.index].shape[axis.number]
            earlier = self.lengths.implied(node) if earlier is None else earlier
            if not isinstance(earlier, Axis):
                break
            axis = earlier
        return axis

    def _is_symbol(self, variable: Variable) -> bool:
        return variable.owner is None or variable in self.symbols

    def _model(self, variable: Variable) -> Term:
        """A term with the full shape of a variable that a length comes from."""
        is_unseen = not self._is_symbol(variable) and variable not in self._terms
        node, term = variable.owner, self.translate(variable) if is_unseen else self.term(variable)
        if node is None or term.pattern == variable.broadcastable:
            return term
        return self.called(variable, node, [self.whole(operand) for operand in node.inputs])
