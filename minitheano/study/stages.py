"""`f.stages`: a function as it was written, and then after each pass of the compiler.

Nothing here imitates the compiler. The stage "simplify", for example, is the same program compiled
again by the real compiler, with all the passes after "simplify" switched off.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from minitheano.compiler.compound import inner_graphs
from minitheano.compiler.function import Function
from minitheano.compiler.passes import RULES
from minitheano.compiler.rewrites.engine import Rewrite, Rewriter
from minitheano.graph.traverse import topological_order
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.messages.purpose import Purpose, building_for
from minitheano.study.rewrites import Rewrites, sides

# The name of each stage, in the order of the passes, and why its pass exists.
STAGES = {
    "as written": "The graph as you and grad built it, with a line of code for each operation.",
    "merge": "Nodes with the same op and the same operands become one, so they run only once.",
    "own rules": "Your own rules come before the compiler's.",
    "stabilize": "A formula that can overflow or lose digits becomes an equal one that cannot.",
    "simplify": "Work that changes nothing is removed. grad leaves much of it.",
    "speed": "Operations are regrouped, as someone who tunes NumPy by hand would do.",
    "hoist": "Work moves out of each loop, to be done once, or for many steps at a time.",
    "inplace": "A result overwrites an array that nothing will read again, as in z += b.",
    "sparse_updates": "A large table's update is computed only for the rows that can change.",
    "inline": "A scalar or a view is written into the line that uses it, as in x.T.dot(g).",
}


class Stage(Function):
    """A function that can be called, drawn and measured like any other, but updates nothing."""

    name: str

    def __init__(self, function: Function, name: Any) -> None:
        vars(self).update(vars(function), name=name)
        self.rules: Mapping[str, Any] = (RULES | {"own rules": self.mode.rules}).get(name, {})

    def store(self, new_values: list[Array]) -> None:
        """Drop the new values. The generated code itself changes no shared variable."""

    @cached_property
    @building_for(Purpose.OWN)
    def rewrites(self) -> Rewrites:
        """The rewrites of this pass alone, except those that read the same before and after."""
        if self.name == "merge":
            return Rewrites(_merges(self.program.results))
        return Rewrites(
            rewrite
            for rewrite in self.writer.rewrites
            if rewrite.rule in [*self.rules, self.name] and len({*map(str, sides(rewrite))}) == 2
        )

    def __repr__(self) -> str:
        return self.name


@building_for(Purpose.OWN)
def stages_of(f: Function) -> list[Stage]:
    """A stage for each pass that `f` has been through. The last stage has the very code of `f`."""
    names = list(filter(f.writer.mode.includes, STAGES))
    if not f.mode.rules:
        names.remove("own rules")
    stages = []
    while names[1:]:
        name = names.pop(0)  # the names that are left are those of the later passes
        mode = f.mode._with(excluded=f.mode.excluded | {*names, "keep_memory"})
        stages.append(Stage(Function(f.program, f.inputs, f.packing, mode, f.name, False), name))
    return [*stages, Stage(f, *names)]


def _merges(outputs: Sequence[Variable]) -> Iterator[Rewrite]:
    """Each repeated operation, and the earlier one that takes its place. Also those inside loops.

    A rewriter keeps no log of merges, but it does know which variables have become the same one.
    """
    rewriter = Rewriter({})
    for node in topological_order(rewriter.run(outputs)):
        kept = node.outputs[0]
        for repeat in rewriter.originals[kept][1:]:
            yield Rewrite("merge", repeat.owner.rebuilt(node.inputs).outputs[0], kept)  # type: ignore[union-attr]
        for graph in inner_graphs(node.op):
            yield from _merges(graph)
