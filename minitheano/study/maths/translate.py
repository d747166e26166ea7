"""From variables to terms, word for word: each node becomes a call, and nothing is simplified.

A *term* is an expression as a reader sees it: see `terms.py`. `explain` writes its forward pass in
this way, and `f.rewrites` both sides of a rewrite.
"""

from collections.abc import MutableMapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from minitheano.graph.node import Apply
from minitheano.graph.traverse import topological_order
from minitheano.graph.variables import Constant, Variable
from minitheano.study.maths.terms import Algebra, Shape, Term, call, number


class Translation:
    """The variables in `symbols` are written by name, and their graphs are not looked into."""

    def __init__(self, algebra: Algebra, symbols: MutableMapping[Variable, Term]) -> None:
        self.algebra, self.symbols = algebra, symbols
        self.terms: dict[Variable, Term] = {}

    def translate(self, variable: Variable) -> Term:
        for node in topological_order([variable], stop=self.symbols):
            self.visit(node)
        with self.algebra.in_use():
            return self[variable]

    def visit(self, node: Apply) -> list[Term]:
        """Make the term for each output of `node`, whose inputs must have been visited."""
        with self.algebra.in_use():
            terms = self.meanings(node)
        self.terms.update(zip(node.outputs, terms, strict=True))
        return terms

    def __getitem__(self, variable: Variable) -> Term:
        """The term for a leaf, or for a variable whose node has been visited."""
        if variable in self.symbols:
            return self.symbols[variable]
        if variable.owner:
            return self.terms[variable]
        if isinstance(variable, Constant) and all(variable.broadcastable) and not variable.name:
            value = variable.data.flat[0]
            if np.isfinite(value):
                return number(_as_meant(value + 0))  # adding 0 turns a boolean into a number
        return self.algebra.symbol(variable)

    def meanings(self, node: Apply) -> list[Term]:
        """The term for each output of `node`. The subclass in `simplify.py` simplifies here."""
        return [self.called(v, node, [self[x] for x in node.inputs]) for v in node.outputs]

    def called(self, output: Variable, node: Apply, parts: Sequence[Term]) -> Term:
        """The call of the node's op on `parts`, which stands for this `output` of the node."""
        which = output.index if len(node.outputs) > 1 else None
        return call(node.op, *parts, shape=self.shape(output, node, parts), output=which)

    def shape(self, output: Variable, node: Apply, parts: Sequence[Term]) -> Shape:
        return output.broadcastable


def _as_meant(value: Any) -> Fraction:
    """The number that a float stands for: 0.2 for the result of 1 - 0.8, and a third for 1 / 3.

    A float that is nearly whole keeps its digits: whoever writes 1 - 1e-15 does not mean 1.
    """
    written, rounded = Fraction(str(value)), Fraction(f"{value:.12g}")
    if rounded.denominator > 1 and rounded == Fraction(f"{value:.6g}"):
        return rounded
    simple = written.limit_denominator(100)
    return simple if type(value)(simple) == value else written
