"""A whole graph: what goes in, what comes out, and which shared variables change."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from minitheano.backend.mode import Mode
from minitheano.graph.traverse import leaves
from minitheano.graph.variables import SharedVariable, Variable
from minitheano.rewrite.engine import Rewrite, Rewriter
from minitheano.rewrite.match import Matcher
from minitheano.rewrite.simplify import SIMPLIFICATION_RULES
from minitheano.rewrite.stability import STABILITY_RULES


@dataclass(frozen=True)
class Program:
    inputs: Sequence[Variable]
    outputs: Sequence[Variable]
    updates: dict[SharedVariable, Variable]
    rewrites: Sequence[Rewrite] = ()  # how it came from the program that the user wrote

    @property
    def results(self) -> list[Variable]:
        """All that a call computes: the outputs, then the new shared values."""
        return [*self.outputs, *self.updates.values()]

    @cached_property
    def shared(self) -> list[SharedVariable]:
        """The shared variables that a call reads."""
        return [leaf for leaf in leaves(self.results) if isinstance(leaf, SharedVariable)]

    def rewritten(self, mode: Mode) -> "Program":
        """Stabilise first, while the formulas are still as the user wrote them. Then simplify."""
        stability = {name: partial(rule, match=Matcher()) for name, rule in STABILITY_RULES.items()}
        results, rewrites = self.results, []
        for group, rules in [("stabilize", stability), ("simplify", SIMPLIFICATION_RULES)]:
            chosen = {name: rule for name, rule in rules.items() if mode.includes(group, name)}
            rewriter = Rewriter(chosen, merge=mode.includes("merge"))
            results = rewriter.rewrite(results)
            rewrites += rewriter.fired
        count = len(self.outputs)
        updates = dict(zip(self.updates, results[count:], strict=True))
        return replace(self, outputs=results[:count], updates=updates, rewrites=rewrites)
