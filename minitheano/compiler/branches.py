"""Make `ifelse` lazy: move the work that only a branch needs into a function of its own.

So ifelse(c, f(x), h(x)) becomes `(if_true if c else if_false)(x)`. A node that is needed only in
some cases, as f(x) is, is called *lazy*.

In ifelse(c, y, 0) + ifelse(d, y, 0), two branches need y, yet perhaps neither is taken. Such work
is `Deferred`. Each branch is handed a *promise* of y: the call that computes it, not yet made. The
first branch that needs y *forces* the promise, which makes the call. The second branch finds the
result waiting. So the code for y appears once, and runs at most once.
"""

from __future__ import annotations

import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import reduce
from itertools import compress
from typing import Any

from minitheano.compiler.compound import Compound, cut_out
from minitheano.compiler.schedule import Uses
from minitheano.control.branches import IfElse, branch_layout
from minitheano.graph.node import Apply
from minitheano.graph.op import Layout, Op, Refer
from minitheano.graph.traverse import substitute, topological_order
from minitheano.graph.types import TensorType
from minitheano.graph.variables import Variable
from minitheano.messages.origin import node_from
from minitheano.ops.kernels import with_parameters
from minitheano.ops.traits import FIRST_INPUT, Traits

# A nested branch is a nested call, both to write and to run, and Python allows about 1,000 frames.
DEEPEST_NEST = 120


@with_parameters
class _Lazy(Compound):
    """An op that holds graphs, each of which is written as a function of the same `inputs`."""

    inputs: tuple[Variable, ...]
    graphs: tuple[tuple[Variable, ...], ...]

    has_effects = True  # whether it runs is decided at each call

    def viewed_inputs(self, node: Apply) -> Sequence[Variable]:
        return node.inputs

    @property
    def inner_graphs(self) -> Sequence[Sequence[Variable]]:
        return self.graphs

    def with_inner_graph(self, change: Callable[..., Any]) -> _Lazy:
        """`change` gets one graph at a time, and must keep the inputs, which the graphs share."""
        return replace(self, graphs=tuple(tuple(change(self.inputs, g)[1]) for g in self.graphs))


class Branches(_Lazy):
    """The outputs of the first inner graph or of the second. An extra first operand chooses."""

    name = "branches"

    def viewed_inputs(self, node: Apply) -> Sequence[Variable]:
        # Two outputs may be the same array. To warn `buffers.py` of that, we claim that both share
        # the memory of an operand.
        return node.inputs[1:] or node.inputs

    def infer(self, *operands: Variable) -> list[Layout]:
        return [branch_layout(output.type) for output in self.graphs[0]]

    def call(self, node: Apply, writer: Any, uses: Uses, operands: Sequence[str]) -> str:
        if_true = writer.define_inner("if_true", self.inputs, self.graphs[0])
        if_false = writer.define_inner("if_false", self.inputs, self.graphs[1])
        call = f"({if_true} if {operands[0]} else {if_false})({', '.join(operands[1:])})"
        return call if len(node.outputs) > 1 else f"{call}[0]"


def deferred(function: Callable[..., Any], needs: list[Any], *arguments: Any) -> Any:
    """A promise of `function(*arguments)`. `needs` lists the promises that this call will force."""
    return {"call": lambda: function(*arguments), "needs": needs}


def force(promise: Any) -> Any:
    """Return the promised results. First force the promises in `needs`, without recursion."""
    pending = [promise]
    while pending:
        latest = pending[-1]
        if "results" in latest:
            pending.pop()
        elif latest["needs"]:
            pending.append(latest["needs"].pop())
        else:
            latest["results"] = latest["call"]()
    return promise["results"]


class Deferred(_Lazy):
    """A promise of the outputs of the inner graph. It is no array, so its type is a dummy."""

    name = "deferred"

    def infer(self, *operands: Variable) -> Layout:
        return Layout("bool", ())

    def surely_forced(self) -> list[bool]:
        """For each input, whether it is a promise that the inner graph forces in every case."""
        (outputs,) = self.graphs
        always = always_run(topological_order(outputs), outputs)
        forced = {node.inputs[0] for node in always if isinstance(node.op, Force)}
        return [v in forced for v in self.inputs]

    def call(self, node: Apply, writer: Any, uses: Uses, operands: Sequence[str]) -> str:
        needs = ", ".join(compress(operands, self.surely_forced()))
        function = writer.define_inner("if_needed", self.inputs, *self.graphs)
        arguments = [function, f"[{needs}]", *operands]
        return f"{writer.names.refer(deferred, self.name)}({', '.join(arguments)})"


@with_parameters
class Force(Op, Traits):
    """One of the outputs that a `Deferred` has promised."""

    index: int
    type: TensorType

    name = "force"
    view_of = FIRST_INPUT

    def infer(self, *promise: Variable) -> Layout:
        return branch_layout(self.type)

    def code(self, node: Apply, refer: Refer, *promise: str) -> str:
        return f"{refer(force, self.name)}({promise[0]})[{self.index}]"


def with_lazy_branches(
    results: Sequence[Variable], replaced: Sequence[Variable]
) -> tuple[list[Variable], list[Variable]]:
    """The same graph with `Branches` for each `ifelse` that always runs.

    An `ifelse` within a branch is dealt with later, when the function of that branch is written.

    `replaced` has the variables that rewrites took out of the graph, which are still checked for
    errors. It is returned too, but without the variables that need a lazy node, because a branch
    that is not taken must raise no error.
    """
    check_nesting(results)
    nodes = topological_order(results)
    always = always_run(nodes, results)
    groups = _in_groups(nodes, always)
    shared = _shared_by_branches(groups, always)

    new: dict[Variable, Variable] = {}  # the copy of each variable
    lazy: set[Variable] = set()  # the copies that are needed only in some cases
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

    sometimes: set[Apply | None] = {*(set(nodes) - always)}
    for node in topological_order(replaced):
        if any(operand.owner in sometimes for operand in node.inputs):
            sometimes.add(node)
    kept = [v for v in replaced if v.owner not in sometimes]
    lazy_results = [new.get(v, v) for v in results]
    _check_promises(lazy_results)
    return lazy_results, substitute(kept, new)


def _branches(choices: list[list[Variable]], lazy: set[Variable], at: Apply) -> Sequence[Variable]:
    """One `Branches` node for several ifelses on one condition, given the operands of each."""
    conditions, if_true, if_false = zip(*choices, strict=True)
    inner, inputs = cut_out([*if_true, *if_false], lazy)
    graphs = tuple(inner[: len(choices)]), tuple(inner[len(choices) :])
    branches = Branches(tuple(inputs.values()), graphs)
    return node_from(at.origin, branches, [conditions[0], *inputs]).outputs


def _promised(outputs: Sequence[Variable], lazy: set[Variable], at: Apply) -> Sequence[Variable]:
    """The same values as `outputs`, but each obtained by forcing one promise of them all."""
    inner, inputs = cut_out(outputs, lazy)
    deferred = Deferred(tuple(inputs.values()), (tuple(inner),))
    promise = node_from(at.origin, deferred, inputs).output
    return [node_from(at.origin, Force(v.index, v.type), [promise]).output for v in outputs]


def always_run(nodes: Sequence[Apply], results: Sequence[Variable]) -> set[Apply]:
    """The nodes that `results` need whichever way each `ifelse` goes."""
    needs = _sure_needs(nodes, nodes, results)
    return set(_members(_union(needs.values()), nodes))


def check_nesting(results: Sequence[Variable]) -> None:
    """Refuse ifelses that are nested too deeply.

    An ifelse is nested if just one branch of another ifelse needs it, as in ifelse(c, ifelse(d, x,
    y), z). If both branches need it, it runs beforehand and adds no depth.
    """
    nodes = topological_order(results)
    choices = [node for node in nodes if isinstance(node.op, IfElse)]
    if len(choices) <= DEEPEST_NEST:
        return
    needs = _sure_needs(nodes, choices, [*results, *(v for c in choices for v in c.inputs[1:])])
    level, seen = results, 0
    for _ in range(DEEPEST_NEST + 1):  # each round goes one level of branches deeper
        reached = _union(needs[v] for v in level) & ~seen
        if not reached:
            return
        seen |= reached
        level = [v for choice in _members(reached, choices) for v in choice.inputs[1:]]
    raise _too_deep()


def _check_promises(results: Sequence[Variable]) -> None:
    """Refuse promises that would force each other through too many nested calls.

    If a promise needs another in every case, `force` deals with both in one `while` loop, which
    adds no depth. But a promise that is forced only in one branch is forced from inside the call
    that needs it, one level further down.
    """
    depth: dict[Variable, int] = {}
    for node in topological_order(results):
        if isinstance(node.op, Deferred):
            pairs = zip(node.inputs, node.op.surely_forced(), strict=True)
            below = [depth[v] + (not is_sure) for v, is_sure in pairs if v in depth]
            depth[node.output] = max(below, default=0)
    if max(depth.values(), default=0) > DEEPEST_NEST:
        raise _too_deep()


def _too_deep() -> ValueError:
    return ValueError(
        f"ifelse is nested more than {DEEPEST_NEST} deep, each within a branch of the next. "
        "Use T.switch, which computes both branches and has no such limit, or a scan with until."
    )


def _sure_needs(
    nodes: Sequence[Apply], among: Sequence[Apply], asked: Sequence[Variable]
) -> dict[Variable, int]:
    """For each `asked` variable, the set of nodes from `among` that it needs in every case.

    `nodes` is the whole graph, in topological order. A node surely needs itself, and whatever its
    inputs surely need. But of what its branches need, an `ifelse` surely needs only what both do.

    Every node has such a set, so the sets must be small. Each is held in the bits of an integer,
    one bit for each node of `among`, and is dropped once it has been read for the last time.
    """
    positions = {node: position for position, node in enumerate(among)}
    reads = Counter(v.owner for v in [*asked, *(v for node in nodes for v in node.inputs)])
    needs: dict[Apply | None, int] = {}
    for node in nodes:
        of_inputs = [needs.get(operand.owner, 0) for operand in node.inputs]
        if isinstance(node.op, IfElse):
            of_inputs = [of_inputs[0], of_inputs[1] & of_inputs[2]]
        needs[node] = _union(of_inputs) | (1 << positions[node] if node in positions else 0)
        for operand in node.inputs:
            reads[operand.owner] -= 1
            if not reads[operand.owner]:
                needs.pop(operand.owner, None)
    return {v: needs.get(v.owner, 0) for v in asked}


def _union(sets: Iterable[int]) -> int:
    return reduce(operator.or_, sets, 0)


def _members(bits: int, among: Sequence[Apply]) -> list[Apply]:
    return [node for node, bit in zip(among, reversed(f"{bits:b}"), strict=False) if bit == "1"]


def _in_groups(nodes: Sequence[Apply], always: set[Apply]) -> list[list[Apply]]:
    """The nodes in order, each by itself, except for the ifelses that can be decided together.

    Those have the same condition and the same *depth*: the most ifelses on a path from an input.
    At equal depth, no ifelse can need another.
    """
    depth: dict[Apply | None, int] = {None: 0}
    groups: dict[tuple[int, bool, object], list[Apply]] = defaultdict(list)
    for node in nodes:
        is_choice = node in always and isinstance(node.op, IfElse)
        depth[node] = is_choice + max((depth[operand.owner] for operand in node.inputs), default=0)
        groups[depth[node], not is_choice, node.inputs[0] if is_choice else node].append(node)
    return [groups[key] for key in sorted(groups, key=lambda key: key[:2])]


def _shared_by_branches(groups: list[list[Apply]], always: set[Apply]) -> set[Apply]:
    """The lazy nodes that several branches need. Each must be deferred, so that it runs once.

    The `holders` of a node are the generated functions that would contain its code.
    """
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
