"""Apply rules to a graph, from the leaves up, and merge equal subexpressions on the way.

A rule takes a node, and returns an equal expression or None. It is pure algebra: it may drop
an operand without a thought for the errors that computing it would raise, because each rewrite
is recorded and `compiler/schedule.py` still checks the shapes and indices of what was replaced.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from minitheano.compiler.names import pass_on_suggestion
from minitheano.graph.elementwise import cast
from minitheano.graph.node import Apply
from minitheano.graph.traverse import topological_order
from minitheano.graph.variables import Constant, Variable
from minitheano.messages.origin import inheriting
from minitheano.ops.shapes.broadcasting import patternbroadcast
from minitheano.ops.shapes.reshaping import shape_padleft

Rule: TypeAlias = Callable[[Apply], Variable | None]


class Rewrite(NamedTuple):
    """A rule that fired."""

    rule: str
    before: Variable
    after: Variable

    def dropped(self) -> list[Variable]:
        """What no longer needs computing, but could have raised an error."""
        old, new = self.before.owner, self.after.owner
        assert old is not None
        if all(isinstance(operand, Constant) for operand in old.inputs):
            return [] if isinstance(self.after, Constant) else [self.before]
        if new and new.op == old.op and not old.equal_lengths:  # the op itself still runs
            return [operand for operand in old.inputs if operand not in new.inputs]
        return [self.before]


def in_place_of(new: Variable, old: Variable) -> Variable:
    """`new`, which has the values of `old`, with the dtype and the broadcasting of `old` too."""
    padded = shape_padleft(cast(new, old.dtype), old.ndim - new.ndim)
    return patternbroadcast(padded, old.broadcastable)


def with_equal_inputs(node: Apply, inputs: Sequence[Variable]) -> Apply:
    """`node` on other inputs that have the same values. Its types then need no inferring again."""
    return node.rebuilt(inputs, [output.type for output in node.outputs])


class Rewriter:
    """One pass over one graph. The original is never changed."""

    def __init__(self, rules: Mapping[str, Rule], merge: bool = True) -> None:
        self.rules = rules
        self.merge = merge
        self.fired: list[Rewrite] = []
        self.final: dict[Variable, Variable] = {}  # what each variable seen so far became
        self.originals: dict[Variable, list[Variable]] = defaultdict(list)  # and the way back
        self.by_content: dict[Hashable, Sequence[Variable]] = {}

    def rewrite(self, outputs: Sequence[Variable]) -> list[Variable]:
        for node in topological_order(outputs, stop=self.final):
            inputs = tuple(map(self._final_form, node.inputs))
            key = (node.op, inputs, *[output.broadcastable for output in node.outputs])
            if not self.merge or key not in self.by_content:
                self.by_content[key] = self._apply_rules(with_equal_inputs(node, inputs))
            for old, new in zip(node.outputs, self.by_content[key], strict=True):
                self.final[old] = self.final[new] = new
                self.originals[new].append(old)
        return [self._final_form(output) for output in outputs]

    def _final_form(self, variable: Variable) -> Variable:
        if self.merge and isinstance(variable, Constant) and variable not in self.final:
            # Comparing bytes keeps 0.0 apart from -0.0, and the type keeps 1 apart from True.
            key = (variable.type, variable.data.shape, variable.data.tobytes())
            (self.final[variable],) = self.by_content.setdefault(key, [variable])
        return self.final.setdefault(variable, variable)

    def _apply_rules(self, node: Apply) -> Sequence[Variable]:
        if len(node.outputs) > 1:
            return node.outputs
        with inheriting(node.origin):
            for name, rule in self.rules.items():
                replacement = rule(node)
                if replacement is not None:
                    return self._replace(node.output, in_place_of(replacement, node.output), name)
        return node.outputs

    def _replace(self, old: Variable, new: Variable, rule: str) -> Sequence[Variable]:
        self.fired.append(Rewrite(rule, old, new))
        if new not in self.final:  # the rule made it, so it is ours to name
            new.name = old.name
            pass_on_suggestion(old, new)
        return self.rewrite([new])  # which may open the way for another rule
