"""Rewriting: swap parts of a graph for equal ones that are quicker, or that do not overflow.

A *rule* looks at one node. It returns an expression that equals the node's output, or None if it
has nothing to offer. It asks its questions of a *matcher*. This rule turns log(exp(x)) into x:

    def log_of_exp(node, match):
        if node.op is log and (inner := match.made_by(node.inputs[0], exp)):
            return inner.inputs[0]
        return None

    [simpler] = Rewriter({"log_of_exp": log_of_exp}).rewrite([log(exp(x)) + log(exp(x))])

The rewriter walks from the inputs to the outputs, so the inputs of a node are in their final form
by the time that the rules see the node. On the way it *merges*: two nodes with the same op and the
same inputs become one. Above, the second exp(x) is merged with the first, and `simpler` is x + x.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, TypeAlias

from ..graph.node import Apply
from ..graph.op import Op
from ..graph.traverse import topological_order
from ..graph.variables import Constant, Variable

Rule: TypeAlias = Callable[[Apply, Any], Variable | None]  # its second argument is the matcher


class Matcher:
    """Tells a rule how a variable was computed. The full library's subclass can tell more."""

    def owner(self, variable: Variable) -> Apply | None:
        return variable.owner

    def made_by(self, variable: Variable, op: Op | type[Op]) -> Apply | None:
        """The node that computes `variable`, if its op is `op`, or is of the class `op`."""
        node = self.owner(variable)
        return node if node and (node.op is op or type(node.op) is op) else None


class Rewriter:
    """One walk over one graph, which tries the `rules` in order at each node."""

    def __init__(
        self, rules: Mapping[str, Rule], merge: bool = True, match: Matcher | None = None
    ) -> None:
        self.rules, self.merge, self.match = rules, merge, match or Matcher()
        self.final: dict[Variable, Variable] = {}  # what each variable seen so far has become
        self.originals: dict[Variable, list[Variable]] = defaultdict(list)  # and the way back
        self.by_content: dict[Hashable, Sequence[Variable]] = {}  # the table that merging reads

    def rewrite(self, outputs: Sequence[Variable]) -> list[Variable]:
        """The final form of each of `outputs`."""
        for node in topological_order(outputs, stop=self.final):
            inputs = tuple(map(self.final_form, node.inputs))
            content = (node.op, inputs, *[output.broadcastable for output in node.outputs])
            if not self.merge or content not in self.by_content:
                self.by_content[content] = self.apply_rules(with_equal_inputs(node, inputs))
            for old, new in zip(node.outputs, self.by_content[content], strict=True):
                self.final[old] = self.final[new] = new
                self.originals[new].append(old)
        return [self.final_form(output) for output in outputs]

    def final_form(self, variable: Variable) -> Variable:
        """What `variable` has become. An input stays as it is, and equal constants are merged."""
        if self.merge and isinstance(variable, Constant) and variable not in self.final:
            # Comparing bytes keeps 0.0 apart from -0.0, and the type keeps 1 apart from True.
            content = (variable.type, variable.data.shape, variable.data.tobytes())
            (self.final[variable],) = self.by_content.setdefault(content, [variable])
        return self.final.setdefault(variable, variable)

    def apply_rules(self, node: Apply) -> Sequence[Variable]:
        """The outputs of `node`, or what the first rule that applies gives in their place."""
        if len(node.outputs) == 1:
            for name, rule in self.rules.items():
                replacement = rule(node, self.match)
                if replacement is not None:
                    return self.replace(node.output, replacement, name)
        return node.outputs

    def replace(self, old: Variable, new: Variable, rule: str) -> Sequence[Variable]:
        """The nodes that a rule has just built may suit another rule, so they are walked too."""
        return self.rewrite([new])


def with_equal_inputs(node: Apply, inputs: Sequence[Variable]) -> Apply:
    """`node` on other inputs that have the same values, so that its outputs keep their types."""
    return node.rebuilt(inputs, [output.type for output in node.outputs])
