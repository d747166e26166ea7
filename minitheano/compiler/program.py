"""The program of the full library, and the passes of rewrite rules that improve it.

A *program* holds the inputs, outputs and updates of a function. A *pass* walks its graph once, and
tries some rules at each node. A rule *fires* if it finds a better formula for the node, such as x
for log(exp(x)). A program never changes, so each pass gives a new program. A pass also appends the
rules that have fired to a `log`, which is what `f.rewrites` shows.

`rewritten` and then `sped_up` run the passes. Their `mode` says which passes and rules to use.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from minitheano.compiler.branches import with_lazy_branches
from minitheano.compiler.compound import ops_within
from minitheano.compiler.mode import Mode
from minitheano.compiler.passes import RULES
from minitheano.compiler.rewrites.engine import CheckedRewriter, Rewrite, Rewriter
from minitheano.control.branches import has_ifelse
from minitheano.graph import program as plain
from minitheano.graph.node import Apply
from minitheano.graph.traverse import topological_order
from minitheano.graph.variables import Variable
from minitheano.ops.traits import traits
from minitheano.transforms.checkpointing import recomputed


@dataclass(frozen=True, eq=False, repr=False)
class Program(plain.Program):
    # What the rules have taken out of the graph. A rule may drop a + b, yet it must still be an
    # error if a and b do not fit together. So `schedule.py` checks these variables too.
    replaced: Sequence[Variable] = ()

    def toposort(self) -> list[Apply]:
        return topological_order(self.results)

    @property
    def apply_nodes(self) -> set[Apply]:
        """Theano's name for the nodes, in no order."""
        return set(self.toposort())

    def rewritten(self, mode: Mode, log: list[Rewrite]) -> Program:
        """Apply the user's own rules, then stabilise, and then simplify.

        Stabilising comes before simplifying, because its rules look for formulas as users write
        them.
        """
        program = self.with_second_copies()
        if mode.rules and mode.includes("own rules"):
            program = program.through(CheckedRewriter(mode.rules, mode.includes("merge")), log)
        return program._after("stabilize", mode, log)._after("simplify", mode, log)

    def sped_up(self, mode: Mode, log: list[Rewrite]) -> Program:
        """The last pass. Its ops have no gradients, and other passes would not recognise them."""
        return self._after("speed", mode, log) if mode.includes("speed") else self

    def with_second_copies(self) -> Program:
        """The program in which the backward pass computes each `checkpoint` block again.

        The block's values then need not stay in memory: see transforms/checkpointing.py.
        """
        new, count = recomputed([*self.results, *self.replaced], has_no_effects), len(self.results)
        return Program(self.inputs, *self.split(new[:count]), new[count:])

    def _after(self, group: str, mode: Mode, log: list[Rewrite]) -> Program:
        """The program after the pass called `group`, with the rules that `mode` allows."""
        rules = {name: rule for name, rule in RULES[group].items() if mode.includes(group, name)}
        return self.through(Rewriter(rules, mode.includes("merge")), log)

    def through(self, rewriter: Rewriter, log: list[Rewrite]) -> Program:
        """The program after one walk of `rewriter`."""
        results = rewriter.run(self.results)
        # Log now. The next line fires more rules, but only on variables that are never computed.
        log += rewriter.fired
        replaced = rewriter.rewrite(self.replaced)
        replaced += [variable for rewrite in rewriter.fired for variable in rewrite.dropped()]
        if has_ifelse(results):
            results, replaced = with_lazy_branches(results, replaced)
        return Program(self.inputs, *self.split(results), replaced)


def has_no_effects(node: Apply) -> bool:
    """Whether `node` only computes, and so may be moved or repeated. `Print`, for one, may not."""
    return not any(traits(op).has_effects for op in ops_within(node.op))
