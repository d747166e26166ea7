"""Who owns which memory, and for how long.

In exp(a + b), nothing else reads the sum, so `exp` can write its result over it. But a transpose
or a slice is a view into another variable's array. If (a + b).T is read later, the sum must stay.

So the plan follows the *storage* of each variable: the arrays in which its entries may lie. An
array may be overwritten once no view of it will be read again, and may be returned without a
copy only if nobody else has it.
"""

from collections import defaultdict
from collections.abc import Container, Sequence

from minitheano.compiler.schedule import Step, mentioned
from minitheano.graph.node import Apply
from minitheano.graph.variables import Constant, Variable
from minitheano.ops.traits import traits, value_inputs, viewed_inputs


class BufferPlan:
    """What to overwrite, to copy and to free. A `time` is a position in the list of steps."""

    def __init__(
        self,
        steps: Sequence[Step],
        results: Sequence[Variable],
        inplace: bool,
        donated: Container[Variable] = (),
    ) -> None:
        """`donated` inputs may be overwritten too: their caller has no more use for them."""
        self._donated = donated
        self._viewed: dict[Variable, set[Variable]] = {}
        self._last_read: dict[Variable, int] = {}
        for time, step in enumerate(steps):
            if isinstance(step, Apply):
                self._record(step, time)
        for result in results:
            self._last_read.update(dict.fromkeys(self._storage(result), len(steps)))

        # The operand that a node writes its result into, to spare an allocation.
        self.overwritten: dict[Apply, Variable] = {}
        for time, step in enumerate(steps):
            if inplace and isinstance(step, Apply):
                spare = self._spare_operand(step, time)
                if spare is not None:
                    self.overwritten[step] = spare

        # For each result, whether the caller or a shared variable must get a copy of it. It must
        # if the array is that of an input, a constant, a shared variable or an earlier result.
        self.copied: list[bool] = []
        handed_out: set[Variable] = set()
        for result in results:
            storage = self._storage(result)
            is_foreign = any(variable.owner is None for variable in storage)
            self.copied.append(is_foreign or not handed_out.isdisjoint(storage))
            handed_out |= storage

        # The arrays to let go of after each step.
        self.released = self._releases(steps, results)

    def may_be_constant(self, variable: Variable) -> bool:
        """Whether `variable` may be a constant array or a view of one."""
        return variable.ndim > 0 and any(isinstance(v, Constant) for v in self._storage(variable))

    def _storage(self, variable: Variable) -> set[Variable]:
        """The variables whose arrays `variable` may be a view of: itself, if it is no view."""
        return self._viewed.get(variable, {variable})

    def _record(self, node: Apply, time: int) -> None:
        """Note which arrays `node` reads, and of which its outputs may be views."""
        for operand in value_inputs(node):
            self._last_read.update(dict.fromkeys(self._storage(operand), time))
        if operands := viewed_inputs(node):
            viewed = set().union(*map(self._storage, operands))
            self._viewed.update(dict.fromkeys(node.outputs, viewed))

    def _spare_operand(self, node: Apply, time: int) -> Variable | None:
        """A temporary of the result's dtype and shape, which nothing will read after `node`."""
        out = node.outputs[0]
        for operand in traits(node.op).overwritable(node):
            is_ours = operand.owner is not None or operand in self._donated
            is_temporary = is_ours and operand not in self._viewed
            fits = (operand.dtype, operand.broadcastable) == (out.dtype, out.broadcastable)
            if is_temporary and fits and out.ndim > 0 and self._last_read[operand] == time:
                return operand
        return None

    def _releases(
        self, steps: Sequence[Step], results: Sequence[Variable]
    ) -> dict[int, list[Variable]]:
        """For each time, the computed arrays that no later step mentions."""
        last_mention = {v: time for time, step in enumerate(steps) for v in mentioned(step)}
        for time, step in enumerate(steps):
            for output in step.outputs if isinstance(step, Apply) else ():
                last_mention.setdefault(output, time)
        last_mention.update(dict.fromkeys(results, len(steps)))
        # An operand and the result written over it are one array, so they are freed together.
        for node, operand in reversed(self.overwritten.items()):
            last_mention[operand] = max(last_mention[operand], last_mention[node.output])
        for node, operand in self.overwritten.items():
            last_mention[node.output] = last_mention[operand]

        computed = {out for step in steps if isinstance(step, Apply) for out in step.outputs}
        released = defaultdict(list)
        for variable, time in last_mention.items():
            holds_memory = any(base.owner for base in self._storage(variable))
            if variable in computed and variable.ndim > 0 and holds_memory:
                released[time].append(variable)
        return released
