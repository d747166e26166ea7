"""A program, with the record of the rewrites that led to it."""

from collections.abc import Sequence
from dataclasses import dataclass

from minitheano.compiler.mode import Mode
from minitheano.compiler.rewrites.engine import CheckedRewriter, Rewrite, Rewriter
from minitheano.compiler.rewrites.simplify import SIMPLIFICATION_RULES
from minitheano.compiler.rewrites.stability import STABILITY_RULES
from minitheano.control.branches.op import has_ifelse
from minitheano.graph import program as plain
from minitheano.graph.node import Apply
from minitheano.graph.traverse import topological_order
from minitheano.graph.variables import Variable

RULE_GROUPS = {"stabilize": STABILITY_RULES, "simplify": SIMPLIFICATION_RULES}


@dataclass(frozen=True, eq=False, repr=False)
class Program(plain.Program):
    rewrites: Sequence[Rewrite] = ()  # how it came from the program that the user wrote
    replaced: Sequence[Variable] = ()  # no longer needed, except for the errors that they raise

    def toposort(self) -> list[Apply]:
        return topological_order(self.results)

    @property
    def apply_nodes(self) -> set[Apply]:
        """Theano's name for the nodes, in no order."""
        return set(self.toposort())

    def rewritten(self, mode: Mode) -> "Program":
        """Stabilise first, while the formulas are still as the user wrote them. Then simplify."""
        program = self
        if mode.rules:
            program = program.through(CheckedRewriter(mode.rules, merge=mode.includes("merge")))
        for group, rules in RULE_GROUPS.items():
            chosen = {name: rule for name, rule in rules.items() if mode.includes(group, name)}
            program = program.through(Rewriter(chosen, merge=mode.includes("merge")))
        return program

    def through(self, rewriter: Rewriter) -> "Program":
        results, replaced = rewriter.run(self.results), rewriter.rewrite(self.replaced)
        replaced += [variable for rewrite in rewriter.fired for variable in rewrite.dropped()]
        if has_ifelse(results):
            from minitheano.control.branches.code import with_lazy_branches

            results, replaced = with_lazy_branches(results, replaced)
        rewrites = [*self.rewrites, *rewriter.fired]
        return Program(self.inputs, *self.split(results), rewrites, replaced)
