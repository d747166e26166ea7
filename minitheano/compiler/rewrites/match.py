"""Questions that rules ask about the form of an expression."""

from collections.abc import Callable, Container

import numpy as np

from minitheano.compiler.compound import Compound
from minitheano.compiler.rewrites.engine import in_place_of
from minitheano.graph.arithmetic import neg, plus, sub
from minitheano.graph.elementwise import Cast, cast
from minitheano.graph.node import Apply
from minitheano.graph.op import Op
from minitheano.graph.shapes import Fill
from minitheano.graph.variables import Constant, Variable
from minitheano.ops.elementwise.identities import Identity
from minitheano.ops.elementwise.probes import PartlyRead
from minitheano.ops.shapes.creation import Alloc
from minitheano.ops.traits import traits


class Matcher:
    """Looks at how variables were computed, except for the `opaque` ones.

    To a rule, an opaque variable is as good as an input. Whatever the rule finds is then true
    for any value of that variable, so `grad` can use it and still differentiate by the variable.
    """

    def __init__(self, opaque: Container[Variable] = (), values_only: bool = False) -> None:
        self.opaque = opaque
        self.values_only = values_only  # then grad_clip(x) and its kin are as good as x
        self.seen: set[Variable] = set()  # the variables that it has been asked about
        self.compared: set[Variable] = set()  # those that it has found to be written out twice

    def owner(self, variable: Variable) -> Apply | None:
        self.seen.add(variable)
        if variable in self.opaque or variable.owner is None:
            return None
        if isinstance(variable.owner.op, PartlyRead):  # a stable form has no pole to avoid
            return self.owner(variable.owner.inputs[0])
        if isinstance(variable.owner.op, Compound):
            variable = variable.owner.op.equal_form(variable) or variable
        return variable.owner

    def operands(self, variable: Variable, op: Op) -> tuple[Variable, ...]:
        """The operands of `op` if that is what computed `variable`, and otherwise none."""
        node = self.owner(variable)
        return node.inputs if node and node.op is op else ()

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

    def _is_move(self, node: Apply) -> bool:
        """A cast to a float dtype counts too: it changes a value only by rounding."""
        if isinstance(node.op, Cast):
            return node.output.type.is_float
        if isinstance(node.op, Identity):
            return self.values_only or type(node.op) is Identity
        return traits(node.op).rearranges


def _same_op(first: Apply, second: Apply) -> bool:
    return first.op == second.op and len(first.inputs) == len(second.inputs)
