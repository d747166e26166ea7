"""Make `ifelse` lazy: move the work that only a branch needs into a function of its own.

Work that several branches need, but that is not always needed, is `Deferred`: it runs when the
first of them asks for it, and only once. So nothing is ever written or computed twice.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from minitheano.backend.compound import Compound, cut_out
from minitheano.backend.program import Program
from minitheano.backend.schedule import Uses
from minitheano.graph.node import Apply
from minitheano.graph.op import Layout, Op, Refer
from minitheano.graph.traverse import substitute, topological_order
from minitheano.graph.types import TensorType
from minitheano.graph.variables import Variable
from minitheano.ops.conditional import IfElse, branch_layout

if TYPE_CHECKING:
    from minitheano.backend.codegen import Writer


@dataclass(frozen=True, eq=False, repr=False)
class _Lazy(Compound):
    inputs: tuple[Variable, ...]
    graphs: tuple[tuple[Variable, ...], ...]

    has_effects = True  # whether it runs is decided at each call

    def viewed_inputs(self, node: Apply) -> Sequence[Variable]:
        return node.inputs

    @property
    def inner_graphs(self) -> Sequence[Sequence[Variable]]:
        return self.graphs

    def define(self, writer: Writer, *hints: str) -> list[str]:
        return [
            writer.define_inner(hint, writer.rewrite(Program(self.inputs, outputs, {})))
            for hint, outputs in zip(hints, self.graphs, strict=True)
        ]


class Branches(_Lazy):
    """The outputs of the first inner graph or of the second. An extra first operand chooses."""

    name = "branches"

    def infer(self, *operands: Variable) -> list[Layout]:
        return [branch_layout(output.type) for output in self.graphs[0]]

    def call(self, node: Apply, writer: Writer, uses: Uses, operands: Sequence[str]) -> str:
        if_true, if_false = self.define(writer, "if_true", "if_false")
        call = f"({if_true} if {operands[0]} else {if_false})({', '.join(operands[1:])})"
        return call if len(node.outputs) > 1 else f"{call}[0]"


def deferred(function: Callable[..., Any], *arguments: Any) -> Callable[[], Any]:
    results: list[Any] = []

    def force() -> Any:
        if not results:
            results.extend(function(*arguments))
        return results

    return force


class Deferred(_Lazy):
    """A promise of the outputs of the inner graph. In the graph it passes for a scalar."""

    name = "deferred"

    def infer(self, *operands: Variable) -> Layout:
        return Layout("bool", ())

    def call(self, node: Apply, writer: Writer, uses: Uses, operands: Sequence[str]) -> str:
        arguments = [*self.define(writer, "if_needed"), *operands]
        return f"{writer.names.refer(deferred, self.name)}({', '.join(arguments)})"


@dataclass(frozen=True, eq=False, repr=False)
class Force(Op):
    """One of the outputs that a `Deferred` has promised."""

    index: int
    type: TensorType

    name = "force"
    view_of = frozenset({0})

    def infer(self, *promise: Variable) -> Layout:
        return branch_layout(self.type)

    def code(self, node: Apply, refer: Refer, *promise: str) -> str:
        return f"{promise[0]}()[{self.index}]"


def with_lazy_branches(
    results: Sequence[Variable], replaced: Sequence[Variable]
) -> tuple[list[Variable], list[Variable]]:
    """The same graph with `Branches` for each `ifelse`. Nested ones get their turn inside those.

    Of the `replaced` variables, those remain whose operands are computed anyway.
    """
    nodes = topological_order(results)
    always = always_run(nodes, results)
    groups = _in_groups(nodes, always)
    shared = _shared_by_branches(groups, always)

    new: dict[Variable, Variable] = {}
    lazy: set[Variable] = set()
    for group in groups:
        first = group[0]
        operands = [[new.get(v, v) for v in node.inputs] for node in group]
        if first in always and isinstance(first.op, IfElse):
            outputs = _branches(operands, lazy, first)
        else:
            outputs = first.rebuilt(operands[0]).outputs
        if first not in always:
            lazy.update(outputs)
        if first in shared:
            outputs = _promised(outputs, lazy, first)
            lazy.update(outputs)
        new.update(zip((v for node in group for v in node.outputs), outputs, strict=True))

    sometimes = set(nodes) - always
    kept = [v for v in replaced if sometimes.isdisjoint(topological_order([v]))]
    return [new.get(v, v) for v in results], substitute(kept, new)


def _branches(choices: list[list[Variable]], lazy: set[Variable], at: Apply) -> Sequence[Variable]:
    conditions, if_true, if_false = zip(*choices, strict=True)
    inner, inputs = cut_out([*if_true, *if_false], lazy)
    graphs = tuple(inner[: len(choices)]), tuple(inner[len(choices) :])
    return Apply(
        Branches(tuple(inputs.values()), graphs), [conditions[0], *inputs], at.origin
    ).outputs


def _promised(outputs: Sequence[Variable], lazy: set[Variable], at: Apply) -> Sequence[Variable]:
    inner, inputs = cut_out(outputs, lazy)
    promise = Apply(Deferred(tuple(inputs.values()), (tuple(inner),)), inputs, at.origin).output
    return [Apply(Force(v.index, v.type), [promise], at.origin).output for v in outputs]


def always_run(nodes: Sequence[Apply], results: Sequence[Variable]) -> set[Apply]:
    """The nodes that `results` need whichever way each `ifelse` goes.

    A set of nodes is held in the bits of an integer here, because there is one for every node.
    """
    needs: dict[Apply | None, int] = {None: 0}
    for position, node in enumerate(nodes):
        of_inputs = [needs[operand.owner] for operand in node.inputs]
        if isinstance(node.op, IfElse):
            of_inputs = [of_inputs[0], of_inputs[1] & of_inputs[2]]
        needs[node] = 1 << position
        for bits in of_inputs:
            needs[node] |= bits
    needed = 0
    for result in results:
        needed |= needs[result.owner]
    return {node for position, node in enumerate(nodes) if needed >> position & 1}


def _in_groups(nodes: Sequence[Apply], always: set[Apply]) -> list[list[Apply]]:
    """The nodes in order, each by itself, except for the ifelses that can be decided together.

    Those have the same condition and the same depth, counted in ifelses, so none needs another.
    """
    depth: dict[Apply | None, int] = {None: 0}
    groups: dict[tuple[int, bool, object], list[Apply]] = defaultdict(list)
    for node in nodes:
        is_choice = node in always and isinstance(node.op, IfElse)
        depth[node] = is_choice + max((depth[operand.owner] for operand in node.inputs), default=0)
        groups[depth[node], not is_choice, node.inputs[0] if is_choice else node].append(node)
    return [groups[key] for key in sorted(groups, key=lambda key: key[:2])]


def _shared_by_branches(groups: list[list[Apply]], always: set[Apply]) -> set[Apply]:
    """The lazy nodes that more than one function would otherwise have to hold."""
    holders: dict[Apply | None, set[Hashable]] = defaultdict(set)
    shared = set()
    for group in reversed(groups):
        for node in group:
            if node not in always and len(holders[node]) > 1 and not isinstance(node.op, Force):
                shared.add(node)
                holders[node] = {node}
            for position, operand in enumerate(node.inputs):
                if operand.owner and operand.owner not in always:
                    branch = (group[0], position)
                    holders[operand.owner] |= {branch} if node in always else holders[node]
    return shared
