"""Decide what a function does, and in which order.

The answer is a list of *steps*. A step runs a node, checks that two lengths are equal, or makes a
hollow array, as explained below.

Not every node has to run. `dot(a, b).shape` needs no multiplying, and an expression that a rewrite
has replaced is not needed at all. Yet if `a` and `b` do not fit together, that must still be an
error, so:

- every node's `equal_lengths` become checks, whether it runs or not, unless they already follow
  from earlier checks;
- a variable that is needed only for its shape is made *hollow*: an array of that shape whose
  entries take no bytes. To index or reshape it costs next to nothing, and raises the same errors as
  for the real array.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from minitheano.graph.extents import Axis, Extent, axes_of, static_length
from minitheano.graph.indexing import Subtensor
from minitheano.graph.node import Apply
from minitheano.graph.traverse import topological_order
from minitheano.graph.variables import Variable
from minitheano.ops.shapes.indexing import under_writes
from minitheano.ops.traits import can_fail, traits, value_inputs
from minitheano.transforms.checkpointing import in_turn

MOST_COMPARED = 20  # how far `_Lengths.repeats` looks back, so that scheduling stays quick

KnownLength: TypeAlias = Axis | int  # a number, or an axis of an array that exists by then


class Check(NamedTuple):
    """A step that raises unless two lengths are equal."""

    first: KnownLength
    second: KnownLength


class Hollow(NamedTuple):
    """A step that gives `variable` an array of the right shape, without computing its entries."""

    variable: Variable
    shape: tuple[KnownLength, ...]


Step: TypeAlias = Apply | Check | Hollow
Uses: TypeAlias = dict[Variable, list[Step | None]]  # None is a use as a result


def schedule(
    results: Sequence[Variable], replaced: Sequence[Variable], tables: Sequence[Variable] = ()
) -> list[Step]:
    """The steps that compute `results`, and raise whatever computing `replaced` would raise.

    A write into one of `tables` comes after the steps that read the old entries, wherever it can.
    The write then needs no copy of the table.
    """
    nodes = in_turn(topological_order([*results, *replaced]))
    if tables:
        depth: dict[Apply | None, int] = {None: 0}  # the most such writes on a path to each node
        for node in nodes:
            is_write = under_writes(node.outputs[0]) in tables
            depth[node] = is_write + max((depth[v.owner] for v in node.inputs), default=0)
        nodes = sorted(nodes, key=depth.__getitem__)
    running, read = _nodes_to_run(nodes, results)
    lengths = _Lengths()
    hollow: set[Variable] = set()
    steps: list[Step] = []
    for node in nodes:
        for first, second in node.equal_lengths:
            if check := lengths.equate(first, second):
                steps.append(check)
        run = running.get(node)
        if run and lengths.repeats(run, is_trial=read.isdisjoint(node.outputs)):
            del running[node]
        elif run:
            for operand in run.inputs:
                has_value = operand.owner is None or running.get(operand.owner) is operand.owner
                if not has_value and operand not in hollow:
                    hollow.add(operand)
                    steps.append(Hollow(operand, lengths.shape_of(operand)))
            steps.append(run)
        lengths.learn_outputs(node)
    return _without_idle_steps(steps, results)


def _without_idle_steps(steps: list[Step], results: Sequence[Variable]) -> list[Step]:
    """Drop each step that is there only to provide a length, if no later step uses that length."""
    needed, kept = set(results), []
    for step in reversed(steps):
        if isinstance(step, Apply):
            is_idle = needed.isdisjoint(step.outputs) and not can_fail(step)
        else:
            is_idle = isinstance(step, Hollow) and step.variable not in needed
        if not is_idle:
            kept.append(step)
            needed.update(mentioned(step))
    return kept[::-1]


def axes_read(step: Check | Hollow) -> list[Axis]:
    """The axes whose lengths a check compares, or a hollow array takes."""
    lengths = step.shape if isinstance(step, Hollow) else step  # a check is a pair of lengths
    return [length for length in lengths if isinstance(length, Axis)]


def mentioned(step: Step) -> Sequence[Variable]:
    """The variables that a step reads, if only for a length."""
    return step.inputs if isinstance(step, Apply) else [axis.variable for axis in axes_read(step)]


def uses_in(steps: Sequence[Step], results: Sequence[Variable]) -> Uses:
    """For each variable, the steps that read it."""
    uses: Uses = defaultdict(list)
    for step in [*steps, None]:
        for variable in results if step is None else mentioned(step):
            uses[variable].append(step)
    return uses


def _nodes_to_run(
    nodes: list[Apply], results: Sequence[Variable]
) -> tuple[dict[Apply | None, Apply], set[Variable]]:
    """Which nodes must run, and which variables are read for their values.

    The first result maps each such node to what runs for it: the node itself, or its rehearsal.
    A node runs if its value is read. If not, there are two reasons to run it all the same:

    - a later node needs a length that only running can tell, as in `nonzero(x)[0].shape`;
    - it may raise an error that no check of lengths would, as `x[i]` does for a bad `i`. Then the
      op may offer a *rehearsal*: a cheaper node that fails in the same cases.
    """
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
            # An op that only moves entries about can run on a hollow first operand.
            read.update(trial.inputs[1:] if traits(trial.op).rearranges else value_inputs(trial))
    return running, read


def root_of(extent: KnownLength, parent: Mapping[KnownLength, KnownLength]) -> KnownLength:
    """The length that stands for all those equal to `extent`: where the chain of parents ends."""
    length = static_length(extent)
    found = extent if length is None else length
    while found in parent:
        found = parent[found]
    return found


class _Lengths:
    """Which lengths are known to be equal, so that nothing is checked twice.

    Each set of equal lengths is kept as a tree (the union-find structure). The root stands for them
    all, and is a number or an axis of an array that will exist. For y = exp(x), the root of y's
    length is x's length, so x + y needs no check.
    """

    def __init__(self) -> None:
        self.parent: dict[KnownLength, KnownLength] = {}
        self.indexings: dict[Hashable, list[Apply]] = defaultdict(list)  # so far, by subscript

    def root(self, extent: Extent) -> KnownLength:
        assert extent is not None
        return root_of(extent, self.parent)

    def shape_of(self, variable: Variable) -> tuple[KnownLength, ...]:
        return tuple(map(self.root, axes_of(variable)))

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

    def repeats(self, node: Apply, is_trial: bool) -> bool:
        """Whether `node` is a trial of `x[i]` that an earlier `y[i]` has made needless.

        A *trial* runs only for its errors or its shape. If y has the shape of x, then `y[i]` has
        raised whatever `x[i]` would, and has the shape that `x[i]` would have.
        """
        if not isinstance(node.op, Subtensor):
            return False
        earlier, shape = self.indexings[node.op, node.inputs[1:]], self.shape_of(node.inputs[0])
        for other in earlier[-MOST_COMPARED:] if is_trial else ():
            if self.shape_of(other.inputs[0]) == shape:
                self.parent |= zip(axes_of(node.output), self.shape_of(other.output), strict=True)
                return True
        earlier.append(node)
        return False
