"""From variables to simplified terms: look up the rule for each node's op, and apply it.

A *term* is an expression as a reader sees it: see `terms.py`. A *rule* here is a function in
`rules/`, which builds the term for a node from the terms of its inputs.

A simplified term has the values of its variable, but it may lack some of the axes and rely on
broadcasting for them. So `fill(x, 1)` is just 1, and `fill(x, 1) * y` is just y. But a sum or a
matrix product has to count entries. The rule for such an op asks for the `whole` term, which has
every axis: for `fill(x, 1)` that is `ones_like(x)`.

A *symbol* is a variable that is written by its name. A term's `pattern` says which of its axes
broadcast, as a variable's `broadcastable` does.
"""

from collections.abc import Callable, Mapping, MutableMapping, Sequence
from contextlib import suppress
from typing import Any

from minitheano.graph.extents import Axis, axes_of
from minitheano.graph.node import Apply
from minitheano.graph.shapes import DimShuffle
from minitheano.graph.variables import Variable
from minitheano.ops.shapes.broadcasting import Length
from minitheano.ops.shapes.creation import Alloc
from minitheano.ops.traits import traits
from minitheano.study.maths.lengths import Lengths, count_rows
from minitheano.study.maths.terms import ZERO, Algebra, Shape, Term, call, look_up, measure, number
from minitheano.study.maths.translate import Translation


class Simplification(Translation):
    """A translation by a table of `rules`. Each rule gets this object, which it calls `t`."""

    # Whether a sum with `keepdims` shows its leading axes of length 1. `formula` sets this if an
    # output starts with such an axis, because the formula must then have that axis too.
    shows_unit_axes = False

    def __init__(
        self,
        algebra: Algebra,
        symbols: MutableMapping[Variable, Term],
        lengths: Lengths,
        rules: Mapping[Any, Callable[..., Any]],
    ) -> None:
        super().__init__(algebra, symbols)
        self.lengths, self.rules = lengths, rules
        algebra.length = self.length

    def meanings(self, node: Apply) -> list[Term]:
        """The term for each output of `node`: what its op's rule gives, or else a plain call."""
        with suppress(ArithmeticError):  # 1 / 0, or a number too large for a float, stays a call
            if found := look_up(self.rules, node.op, self, node, *node.inputs):
                return found if isinstance(found, list) else [found]
        if traits(node.op).is_elementwise:
            return [call(node.op, *(self[x] for x in node.inputs))]
        return [self.as_call(output, node) for output in node.outputs]

    def as_call(self, output: Variable, node: Apply) -> Term:
        return self.called(output, node, list(map(self.whole, node.inputs)))

    def shape(self, output: Variable, node: Apply, parts: Sequence[Term]) -> Shape:
        """The shape of the term for `output`, where `parts` are the terms for the node's inputs.

        Each length is taken from the input axis that the op's `infer` names for it. In a term's
        shape, True stands for an axis that broadcasts, and False for an unknown length.
        """
        known: dict[Any, Any] = {
            axis: length
            for x, part in zip(node.inputs, parts, strict=True)
            for axis, length in zip(axes_of(x), part.shape, strict=False)
            if length is not True
        }
        extents = zip(output.broadcastable, node.layouts[output.index].shape, strict=True)
        shape = [stretches or known.get(extent, False) for stretches, extent in extents]
        return count_rows(node.op, parts, shape)

    # Putting back the axes that a term has left out.

    def whole(self, variable: Variable) -> Term:
        """The term for `variable`, with every one of its axes."""
        term = self.bare(variable)
        if missing := variable.ndim - term.ndim:
            order = ("x",) * missing + tuple(range(term.ndim))
            return call(DimShuffle(order), term, shape=[True] * missing + term.shape)
        return term

    def bare(self, variable: Variable) -> Term:
        """The whole term, except that leading axes of length 1 may be missing.

        Theano's softmax turns a vector into a matrix of one row, and a reader expects the vector.
        """
        term = self[variable]
        padded = (True,) * (variable.ndim - term.ndim) + term.pattern
        if padded == variable.broadcastable and (term.ndim or not padded):
            return term
        if term is ZERO:
            return self._filled("zeros", variable)
        return term * self._filled("ones", variable)

    def _filled(self, kind: str, variable: Variable) -> Term:
        """Ones in the shape of `variable`: ones_like(x) if some x has it, or else ones([n, m])."""

        def sources(v: Variable) -> list[Axis | int]:
            return list(map(self._source, axes_of(v)))

        wanted = sources(variable)
        models = [source.variable for source in wanted if isinstance(source, Axis)]
        models += variable.owner.inputs if variable.owner else ()
        for model in filter(self._is_symbol, models):
            if self[model].pattern == variable.broadcastable and sources(model) == wanted:
                return call(f"{kind}_like", self[model])
        lengths = list(map(self.length, axes_of(variable)))
        pairs = zip(variable.broadcastable, lengths, strict=True)
        return call(kind, *lengths, shape=[stretches or length for stretches, length in pairs])

    # Writing lengths.

    def length(self, axis: Axis) -> Term:
        """The plainest way to write the length of `axis`: len(x), rather than len(exp(2 * x))."""
        source = self._source(axis)
        if isinstance(source, int):
            return number(source)
        variable, k = source
        node = variable.owner
        if node is None or variable in self.symbols:
            return call(Length(k), self[variable], shape=())
        if isinstance(node.op, Alloc):
            return self._fetched(node.inputs[1 + k])
        term = self._fetched(variable)
        has_all_axes = term.pattern == variable.broadcastable
        return measure(term if has_all_axes else self.as_call(variable, node), k)

    def _source(self, axis: Axis) -> Axis | int:
        """A number or an axis of a symbol that is as long as `axis`, if there is one.

        Otherwise, follow the length back through the graph, to the op at which it first appears.
        """
        plainest = self.lengths.plainest(axis)
        # A term's `free` names are those that exist only inside a loop, such as its counter or a
        # state. The length of such a symbol could not be written outside that loop.
        if isinstance(plainest, int) or (
            self._is_symbol(plainest.variable) and not self[plainest.variable].free
        ):
            return plainest
        while not self._is_symbol(axis.variable):
            earlier = self.lengths.inferred(axis)
            if not isinstance(earlier, Axis):
                break
            axis = earlier
        return axis

    def _is_symbol(self, variable: Variable) -> bool:
        return variable.owner is None or variable in self.symbols

    def _fetched(self, variable: Variable) -> Term:
        """The term for `variable`. It may lie in a part of the graph that is not yet translated."""
        return self[variable] if variable in self.terms else self.translate(variable)
