"""The matcher: the questions that a rule can ask about a variable.

They are of two kinds. *How was it computed?* For example, `match.argument(v, exp)` gives the u for
which v is exp(u), even if a reshape stands in between. *Who reads it?* A rule for speed gains
nothing by working around a value that another node needs anyway, so it asks `match.is_single(v)`.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Mapping, Sequence
from functools import cached_property
from itertools import chain
from math import prod

import numpy as np

from minitheano.compiler.compound import Compound
from minitheano.graph.arithmetic import neg, plus, power, sub, times
from minitheano.graph.elementwise import Cast, cast
from minitheano.graph.extents import axes_of
from minitheano.graph.node import Apply
from minitheano.graph.op import Op
from minitheano.graph.shapes import Fill
from minitheano.graph.traverse import topological_order
from minitheano.graph.variables import Constant, Variable
from minitheano.ops.elementwise.identities import Identity
from minitheano.ops.elementwise.probes import PartlyRead
from minitheano.ops.shapes.broadcasting import patternbroadcast
from minitheano.ops.shapes.creation import Alloc
from minitheano.ops.shapes.lengths import present_length
from minitheano.ops.shapes.reshaping import padded_to
from minitheano.ops.traits import is_all_zero, traits, value_inputs
from minitheano.transforms import rewriting

SMALL = 1000  # entries: below this, a call to NumPy costs more than its arithmetic does


class Matcher(rewriting.Matcher):
    """Looks at how variables were computed, except for the `opaque` ones.

    To a rule, an opaque variable looks like an input. Whatever the rule finds is then true for any
    value of that variable, so `grad` can use the result and still differentiate by the variable.
    """

    # A `Rewriter` sets these two: the results of the graph as it was before the pass, and for each
    # variable that the pass has made so far, the variables that it has replaced.
    results: Sequence[Variable]
    originals: Mapping[Variable, list[Variable]]

    def __init__(self, opaque: Container[Variable] = (), values_only: bool = False) -> None:
        self.opaque = opaque
        self.values_only = values_only  # if so, grad_clip(x) and the like are read as plain x
        self.seen: set[Variable] = set()  # the variables that rules have asked about
        self.compared: set[Variable] = set()  # those that `same` has found to be written out twice

    # How was a variable computed?

    def owner(self, variable: Variable) -> Apply | None:
        self.seen.add(variable)
        if variable in self.opaque or variable.owner is None:
            return None
        # `PartlyRead` gives its operand unchanged. It only keeps the NaN of an infinite log out of
        # a gradient, and the rules are about to remove that log. So look through it.
        if isinstance(variable.owner.op, PartlyRead):
            return self.owner(variable.owner.inputs[0])
        if isinstance(variable.owner.op, Compound):
            variable = variable.owner.op.equal_form(variable) or variable
        return variable.owner

    def operands(self, variable: Variable, op: Op) -> tuple[Variable, ...]:
        """The operands of `op` if that is what computed `variable`, and otherwise none."""
        node = self.made_by(variable, op)
        return node.inputs if node else ()

    def is_number(self, variable: Variable, number: float, beside: Variable | None = None) -> bool:
        """Whether `variable` is that constant, and would not stretch the operand `beside` it."""
        node = self.owner(variable)
        if node and beside is not None and beside.broadcastable == variable.broadcastable:
            if isinstance(node.op, Fill):  # as from ones_like
                variable = node.inputs[1]
            elif isinstance(node.op, Alloc):
                variable = node.inputs[0]
        while (
            (node := self.owner(variable)) and self._is_move(node) and all(variable.broadcastable)
        ):
            variable = node.inputs[0]
        if not isinstance(variable, Constant) or variable in self.opaque:
            return False
        return all(variable.broadcastable) and bool(variable.data == number)

    def is_power(self, node: Apply, exponent: float) -> bool:
        """Whether `node` raises its first operand to this constant exponent."""
        return node.op is power and self.is_number(node.inputs[1], exponent)

    def behind_moves(self, variable: Variable) -> tuple[Variable, Callable[[Variable], Variable]]:
        """Look behind the *moves* that made `variable`: reshaping, dimshuffles and indexing.

        They commute with elementwise ops, so a rule can read exp(z)[0] as exp(z[0]).
        Gives the variable found there, and a function that applies the same moves to another.
        That function leaves out a narrowing cast: in log(float32(1 - p)), rounding p in place of
        1 - p would lose the very digits that matter. Only a rule's final result is narrowed.
        """
        moves: list[Apply] = []
        while (node := self.owner(variable)) and self._is_move(node):
            moves.append(node)
            variable = node.inputs[0]

        def moved(other: Variable) -> Variable:
            for move in reversed(moves):
                if isinstance(move.op, Cast):
                    other = cast(other, np.promote_types(other.dtype, move.op.dtype))
                else:
                    other = Apply(move.op, [other, *move.inputs[1:]]).output
            return other

        return variable, moved

    def argument(self, variable: Variable, op: Op) -> Variable | None:
        """The u for which `variable` is op(u), where `op` is elementwise."""
        source, moved = self.behind_moves(variable)
        operands = self.operands(source, op)
        return moved(operands[0]) if operands else None

    def added_to(self, variable: Variable, number: float) -> Variable | None:
        """The u for which `variable` is number + u, however that was written."""
        source, moved = self.behind_moves(variable)
        node = self.owner(source)
        if node is None or node.op not in (plus, sub) or not source.type.is_float:
            return None
        left, right = node.inputs
        if self.is_number(right, number if node.op is plus else -number, beside=left):
            return moved(in_place_of(left, source))
        if self.is_number(left, number, beside=right):
            right = in_place_of(right, source)
            return moved(right if node.op is plus else neg(right))
        return None

    def same(self, first: Variable, second: Variable) -> bool:
        """Whether two variables are one expression, perhaps written out twice."""
        pending, seen = [(first, second)], set()
        while pending:
            a, b = pair = pending.pop()
            if a is b or pair in seen:
                continue
            seen.add(pair)
            if a.type != b.type or a.index != b.index or a in self.opaque or b in self.opaque:
                return False
            if isinstance(a, Constant) and isinstance(b, Constant):
                if not np.array_equal(a.data, b.data):
                    return False
            elif a.owner and b.owner and _same_op(a.owner, b.owner):
                pending += zip(a.owner.inputs, b.owner.inputs, strict=True)
            else:
                return False
        self.compared.update(*seen)
        self.seen.update(*seen)
        return True

    def scalar_and_array(self, variable: Variable) -> tuple[Variable, Variable] | None:
        """The scalar and the array of floats for which `variable` is their product."""
        factors = self.operands(variable, times)
        if not factors or not variable.type.is_float:
            return None
        factor, x = sorted(factors, key=lambda operand: operand.ndim)
        return (factor, x) if factor.ndim == 0 < x.ndim and factor.dtype == x.dtype else None

    def is_zeros(self, variable: Variable) -> bool:
        """Whether `variable` is `zeros_like` something."""
        filling = self.made_by(variable, Fill)
        return filling is not None and is_zero(filling.inputs[1])

    def in_gradient(self, node: Apply) -> bool:
        """Whether `grad` built `node`. The user chose no order for its operations, so a rule may
        regroup them, which can change the last digit or the sign of a zero."""
        return bool(node.origin.backward)

    # Who reads a variable?

    @cached_property
    def _readers(self) -> dict[Variable, list[Apply | None]]:
        readers: dict[Variable, list[Apply | None]] = defaultdict(list)
        for node in topological_order(self.results):
            for operand in value_inputs(node):
                readers[operand].append(node)
        for result in self.results:
            readers[result].append(None)
        return readers

    def readers(self, variable: Variable) -> list[Apply | None]:
        """The nodes that read the value of `variable`, and None for each time it is a result."""
        originals = self.originals.get(variable, [variable])
        return list(chain.from_iterable(self._readers[old] for old in originals))

    def is_single(self, variable: Variable) -> bool:
        """Whether `variable` has one reader at most, so that a rule may do away with it."""
        originals = self.originals.get(variable, [variable])
        return sum(len(self._readers[old]) for old in originals) <= 1

    def _is_move(self, node: Apply) -> bool:
        """A cast to a float dtype counts too: it changes a value only by rounding."""
        if isinstance(node.op, Cast):
            return node.output.type.is_float
        if isinstance(node.op, Identity):
            return self.values_only or type(node.op) is Identity
        return traits(node.op).rearranges


def _same_op(first: Apply, second: Apply) -> bool:
    return first.op == second.op and len(first.inputs) == len(second.inputs)


def in_place_of(new: Variable, old: Variable) -> Variable:
    """`new`, which has the values of `old`, with the dtype and the broadcasting of `old` too."""
    padded = padded_to(cast(new, old.dtype), old.ndim)
    return patternbroadcast(padded, old.broadcastable)


def is_zero(variable: Variable) -> bool:
    """Whether `variable` is the scalar constant 0."""
    return variable.ndim == 0 and is_all_zero(variable)


def is_small(variable: Variable) -> bool:
    """Whether `variable` has few entries, going by the shapes that shared variables have now."""
    return prod(present_length(axis, SMALL) for axis in axes_of(variable)) < SMALL
