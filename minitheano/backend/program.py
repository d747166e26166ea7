"""A whole graph: what goes in, what comes out, and which shared variables change."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from minitheano.backend.mode import Mode
from minitheano.graph.node import Apply
from minitheano.graph.traverse import leaves, topological_order
from minitheano.graph.variables import SharedVariable, Variable
from minitheano.ops.conditional import has_ifelse
from minitheano.rewrite.engine import Rewrite, Rewriter, Rule
from minitheano.rewrite.simplify import SIMPLIFICATION_RULES
from minitheano.rewrite.stability import STABILITY_RULES, for_values

RULE_GROUPS: dict[str, dict[str, Rule]] = {
    "stabilize": {name: for_values(rule) for name, rule in STABILITY_RULES.items()},
    "simplify": SIMPLIFICATION_RULES,
}


@dataclass(frozen=True, eq=False, repr=False)
class Program:
    inputs: Sequence[Variable]
    outputs: Sequence[Variable]
    updates: dict[SharedVariable, Variable]
    rewrites: Sequence[Rewrite] = ()  # how it came from the program that the user wrote
    replaced: Sequence[Variable] = ()  # no longer needed, except for the errors that they raise

    @property
    def results(self) -> list[Variable]:
        """All that a call computes: the outputs, then the new shared values."""
        return [*self.outputs, *self.updates.values()]

    @cached_property
    def shared(self) -> list[SharedVariable]:
        """The shared variables that a call reads."""
        return [leaf for leaf in leaves(self.results) if isinstance(leaf, SharedVariable)]

    def toposort(self) -> list[Apply]:
        return topological_order(self.results)

    def rewritten(self, mode: Mode) -> "Program":
        """Stabilise first, while the formulas are still as the user wrote them. Then simplify."""
        program = self
        for group, rules in RULE_GROUPS.items():
            chosen = {name: rule for name, rule in rules.items() if mode.includes(group, name)}
            program = program.through(Rewriter(chosen, merge=mode.includes("merge")))
        return program

    def through(self, rewriter: Rewriter) -> "Program":
        results, replaced = rewriter.rewrite(self.results), rewriter.rewrite(self.replaced)
        replaced += [variable for rewrite in rewriter.fired for variable in rewrite.dropped()]
        if has_ifelse(results):
            from minitheano.backend.branches import with_lazy_branches  # which builds programs

            results, replaced = with_lazy_branches(results, replaced)
        count = len(self.outputs)
        updates = dict(zip(self.updates, results[count:], strict=True))
        rewrites = [*self.rewrites, *rewriter.fired]
        return Program(self.inputs, results[:count], updates, rewrites, replaced)
