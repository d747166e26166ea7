"""Decide which arrays the generated code may overwrite, must copy, and can free.

In exp(a + b), nothing else reads the sum, so `exp` can write its result over it. But a transpose or
a slice is a *view*: it shares the memory of another variable's array. If (a + b).T is read later,
the sum must stay.

So the plan follows the *storage* of each variable: the arrays in which its entries may lie. An
array may be overwritten once no view of it will be read again, and may be returned without a copy
only if nobody else has it. A *step* is one action of the generated code, such as running a node:
see `schedule.py`.
"""

from collections import defaultdict
from collections.abc import Container, Sequence

from minitheano.compiler.schedule import Step, Uses, mentioned
from minitheano.graph.arithmetic import plus, sub, times, true_div
from minitheano.graph.node import Apply
from minitheano.graph.variables import Constant, Variable
from minitheano.ops.shapes.broadcasting import are_alike
from minitheano.ops.shapes.indexing import SetSubtensor
from minitheano.ops.traits import can_fail, traits, value_inputs, viewed_inputs

# The ops that may write their result into a slice. The entries of a slice can lie apart in memory,
# and then some of NumPy's functions go wrong: in NumPy 2.4, `negative` and `isnan` do. These four
# are the ones that a statement such as x[::2] *= y has always relied on.
SAFE_ON_SLICES = (plus, sub, times, true_div)


class BufferPlan:
    """What to overwrite, to copy and to free. A `time` is a position in the list of steps."""

    def __init__(
        self,
        steps: Sequence[Step],
        results: Sequence[Variable],
        uses: Uses,
        inplace: bool,
        donated: Container[Variable] = (),
    ) -> None:
        """`donated` inputs may be overwritten too: their caller has no more use for them."""
        self._donated = donated
        self._viewed: dict[Variable, set[Variable]] = {}  # the storage of each view
        self._last_read: dict[Variable, int] = {}  # counting reads through a view
        times = {step: time for time, step in enumerate(steps) if isinstance(step, Apply)}
        for node, time in times.items():
            read = set(value_inputs(node))
            if operands := viewed_inputs(node):
                self._viewed |= dict.fromkeys(node.outputs, self._storage(*operands))
            # To take x[1:] is not yet to read x. That happens when a step reads x[1:]. A reshape
            # may have to copy x, but a step that reads the copy counts as reading x as well.
            if traits(node.op).rearranges:
                read.difference_update(operands)
            self._last_read |= dict.fromkeys(self._storage(*read), time)
        self._last_read |= dict.fromkeys(self._storage(*results), len(steps))

        # The operand that a node writes its result into, to spare an allocation.
        self.overwritten: dict[Apply, Variable] = {
            node: spare
            for node, time in times.items()
            if inplace and (spare := self._spare_operand(node, time)) is not None
        }

        # After y = a * b, the next step may be x[2:] = y. The product can then go straight into
        # x[2:], and needs no array of its own. This maps each such y to the node that writes it.
        self.destinations: dict[Variable, Apply] = {
            write.inputs[1]: write
            for write in self.overwritten
            if self._can_go_straight_in(write, steps[times[write] - 1], uses)
        }

        # For each result, whether to return a copy. A copy is needed if the result's array belongs
        # to an input, a constant, a shared variable or an earlier result.
        self.copied: list[bool] = []
        handed_out: set[Variable] = set()
        for result in results:
            storage = self._storage(result)
            is_foreign = any(variable.owner is None for variable in storage)
            self.copied.append(is_foreign or not handed_out.isdisjoint(storage))
            handed_out |= storage

        # The arrays to let go of after each step.
        self.released = self._releases(steps, results, times)

    def may_be_constant(self, variable: Variable) -> bool:
        """Whether `variable` may be a constant array or a view of one."""
        return variable.ndim > 0 and any(isinstance(v, Constant) for v in self._storage(variable))

    def _storage(self, *variables: Variable) -> set[Variable]:
        """The variables whose arrays may hold the entries of these: for (a + b).T, it is a + b."""
        return {base for variable in variables for base in self._viewed.get(variable, [variable])}

    def _spare_operand(self, node: Apply, time: int) -> Variable | None:
        """An operand that `node` may overwrite: it fits the result, and nothing reads it later."""
        out = node.outputs[0]
        for operand in traits(node.op).overwritable(node):
            is_ours = operand.owner is not None or operand in self._donated
            is_temporary = is_ours and operand not in self._viewed
            fits = are_alike(operand, out)
            if is_temporary and fits and out.ndim > 0 and self._last_read[operand] == time:
                return operand
        return None

    def _can_go_straight_in(self, write: Apply, previous: Step, uses: Uses) -> bool:
        """Whether `write` is x[a:b] = y, and the `previous` step can compute y into x[a:b]."""
        # Only a subscript that consists of slices cannot fail. x[...] is then a view of x.
        if not isinstance(write.op, SetSubtensor) or can_fail(write):
            return False
        x, y = write.inputs[:2]
        if y.owner is not previous or uses[y] != [write] or previous in self.overwritten:
            return False
        # y must need neither converting nor stretching, so its type must be like that of x.
        return previous.op in SAFE_ON_SLICES and are_alike(x, y)

    def _releases(
        self, steps: Sequence[Step], results: Sequence[Variable], times: dict[Apply, int]
    ) -> dict[int, list[Variable]]:
        """For each time, the computed arrays that no later step mentions."""
        last_mention = {v: time for time, step in enumerate(steps) for v in mentioned(step)}
        for node, time in times.items():
            for output in node.outputs:
                last_mention.setdefault(output, time)
        last_mention |= dict.fromkeys(results, len(steps))
        # An operand and the result written over it are one array, so they are freed together.
        for node, operand in reversed(self.overwritten.items()):
            last_mention[operand] = max(last_mention[operand], last_mention[node.output])
        for node, operand in self.overwritten.items():
            last_mention[node.output] = last_mention[operand]

        released = defaultdict(list)
        for variable, time in last_mention.items():
            holds_memory = any(base.owner for base in self._storage(variable))
            if variable.owner in times and variable.ndim > 0 and holds_memory:
                released[time].append(variable)
        return released
