"""Decide what a function does, and in which order.

Not every node has to run. `y.shape` needs no values, and what a rewrite replaced is not needed
at all. Yet a bad shape or index in such a node must still be an error, so:

- every node's `equal_lengths` become checks, whether it runs or not, unless they already follow
  from earlier checks;
- a variable that is needed only for its shape is made *hollow*: an array of that shape whose
  entries take no bytes. Indexing and reshaping work on it, fail on it, and cost next to nothing.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from minitheano.graph.extents import Axis, Extent, static_length
from minitheano.graph.node import Apply
from minitheano.graph.traverse import topological_order
from minitheano.graph.variables import Variable
from minitheano.ops.traits import can_fail, traits, value_inputs

KnownLength: TypeAlias = Axis | int  # a number, or an axis of an array that exists by then


class Check(NamedTuple):
    first: KnownLength
    second: KnownLength


class Hollow(NamedTuple):
    variable: Variable
    shape: tuple[KnownLength, ...]


Step: TypeAlias = Apply | Check | Hollow
Uses: TypeAlias = dict[Variable, list[Step | None]]  # None is a use as a result


def schedule(results: Sequence[Variable], replaced: Sequence[Variable]) -> list[Step]:
    """The steps that compute `results`, and raise whatever computing `replaced` would raise."""
    nodes = topological_order([*results, *replaced])
    running = _nodes_to_run(nodes, results)
    lengths = _Lengths()
    hollow: set[Variable] = set()
    steps: list[Step] = []
    for node in nodes:
        for first, second in node.equal_lengths:
            if check := lengths.equate(first, second):
                steps.append(check)
        if node in running:
            for operand in running[node].inputs:
                if running.get(operand.owner) is not operand.owner and operand not in hollow:
                    hollow.add(operand)
                    steps.append(Hollow(operand, lengths.shape_of(operand)))
            steps.append(running[node])
        lengths.learn_outputs(node)
    return steps


def mentioned(step: Step) -> Sequence[Variable]:
    """The variables that a step reads, if only for a length."""
    if isinstance(step, Apply):
        return step.inputs
    lengths = step.shape if isinstance(step, Hollow) else (step.first, step.second)
    return [length.variable for length in lengths if isinstance(length, Axis)]


def uses_in(steps: Sequence[Step], results: Sequence[Variable]) -> Uses:
    uses: Uses = defaultdict(list)
    for step in [*steps, None]:
        for variable in results if step is None else mentioned(step):
            uses[variable].append(step)
    return uses


def _nodes_to_run(nodes: list[Apply], results: Sequence[Variable]) -> dict[Apply | None, Apply]:
    """What to run for each node whose value is read, or that only running can vouch for."""
    read = set(results)
    running: dict[Apply | None, Apply] = {}
    measured = {operand.owner for node in nodes for operand in node.inputs}
    for node in reversed(nodes):
        if not read.isdisjoint(node.outputs):
            running[node] = node
            read.update(value_inputs(node))
            continue
        tells_a_length = node in measured and any(None in out.shape for out in node.layouts)
        if tells_a_length or can_fail(node):
            running[node] = trial = (
                node if tells_a_length else traits(node.op).rehearsal(node) or node
            )
            read.update(trial.inputs[1:] if traits(trial.op).rearranges else value_inputs(trial))
    return running


class _Lengths:
    """Which lengths are known to be equal: a union-find, whose roots can be read at run time."""

    def __init__(self) -> None:
        self.parent: dict[KnownLength, KnownLength] = {}

    def root(self, extent: Extent) -> KnownLength:
        assert extent is not None
        length = static_length(extent)
        found = extent if length is None else length
        while found in self.parent:
            found = self.parent[found]
        return found

    def shape_of(self, variable: Variable) -> tuple[KnownLength, ...]:
        return tuple(self.root(Axis(variable, axis)) for axis in range(variable.ndim))

    def learn_outputs(self, node: Apply) -> None:
        for output, layout in zip(node.outputs, node.layouts, strict=True):
            for axis, extent in enumerate(layout.shape):
                if extent is not None:
                    self.parent[Axis(output, axis)] = self.root(extent)

    def equate(self, one: Extent, other: Extent) -> Check | None:
        """Take two lengths as equal from here on. Gives the check that makes it so, if needed."""
        first, second = self.root(one), self.root(other)
        if first == second:
            return None
        if isinstance(second, Axis):
            self.parent[second] = first
        elif isinstance(first, Axis):
            self.parent[first] = second
        return Check(first, second)
