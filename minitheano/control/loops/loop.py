"""The one simple kind of loop that every `scan` is translated into. In Python it would be:

    for t in range(steps):
        states, emitted, stop = body(sequences[t], states, invariants)
        if stop: break

The other files of this folder use these words for its parts:

    body        the graph of one step. Its variables are *inner*, and all others are *outer*
    entry       the part of a sequence that one step reads, such as xs[t]
    state       a value that each step hands to the next, such as a running total
    invariant   a value that is the same at every step, such as a matrix of weights
    row         a value that one step *emits*, which means that it gives it out as a result
    stack       the rows of all the steps, as one array whose first axis is the step

The op's operands are the number of steps, the sequences, the first states and the invariants. Its
outputs are the number of steps that were taken, the last states, and the stacks.
"""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from minitheano.compiler.compound import Compound
from minitheano.compiler.evaluate import evaluate
from minitheano.compiler.mode import Mode
from minitheano.compiler.rewrites.match import in_place_of
from minitheano.compiler.schedule import Uses
from minitheano.control.loops.arguments import as_list
from minitheano.control.loops.last_rows import rows_needed
from minitheano.control.loops.no_steps import trial_lengths, tried_shape
from minitheano.graph.extents import Axis, Extent, static_length
from minitheano.graph.node import Apply
from minitheano.graph.op import Layout, Op
from minitheano.graph.shapes import Fill
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.ops.kernels import with_parameters
from minitheano.ops.shapes.lengths import traced_to_a_leaf
from minitheano.ops.traits import made_from

Item = TypeVar("Item")


class OperandAxis(NamedTuple):
    """Axis `number` of the operand at `position`, where the first sequence has position 0."""

    position: int
    number: int


# The generated code calls these three functions too.


def count_steps(steps: Array, *sequences: Array) -> int:
    if steps < 0:
        raise ValueError(f"n_steps is {steps}. To run backwards, use go_backwards=True")
    for sequence in sequences:
        if len(sequence) < steps:
            raise ValueError(f"n_steps is {steps}, but a sequence has {len(sequence)} entries")
    return int(steps)


def check_shapes(rows: list[Array]) -> None:
    shapes = list(dict.fromkeys(row.shape for row in rows))
    if len(shapes) > 1:
        raise ValueError(
            "an output, or a shared variable that a gradient passes through, must keep its shape "
            f"at every step of a loop and for every example of a vmap, but has {shapes[:2]}"
        )


def stack_rows(rows: list[Array], dtype: str) -> Array:
    try:
        return np.array(rows, dtype)
    except ValueError:
        check_shapes(rows)
        raise


@with_parameters
class Loop(Compound):
    """A loop's parts, shapes and values. The subclass `Scan` adds the gradient and the code."""

    # The inputs of the body: an entry of each sequence, the states, and the invariants.
    entries: tuple[Variable, ...]
    states: tuple[Variable, ...]
    invariants: tuple[Variable, ...]
    # The outputs of the body. `emitted` starts with the states as they were before the step,
    # because the gradient needs their values at every step.
    new_states: tuple[Variable, ...]
    emitted: tuple[Variable, ...]
    stop: Variable | None = None  # the condition of `until`
    truncate_gradient: int = -1
    mode: Mode | None = None  # how to compile the body. By default, like the surrounding function
    # Each (k, f, j) says that emitted[k] equals f(emitted[j]). For example, a step that emits
    # sigmoid(z) also emits z, so that a log outside the loop can be computed stably from z. These
    # extra values come last in `emitted`. See edges.py.
    forms: tuple[tuple[int, Op, int], ...] = ()

    @property
    def inner_inputs(self) -> list[Variable]:
        return [*self.entries, *self.states, *self.invariants]

    @property
    def inner_outputs(self) -> list[Variable]:
        return [*self.new_states, *self.emitted, *as_list(self.stop)]

    @property
    def inner_graphs(self) -> Sequence[Sequence[Variable]]:
        return [self.inner_outputs]

    @property
    def may_not_end(self) -> bool:
        return self.stop is not None

    def with_inner_graph(self, change: Callable[..., Any]) -> "Loop":
        """A copy of the loop, whose body is what `change(inputs, outputs)` returns."""
        inputs, outputs = change(self.inner_inputs, self.inner_outputs)
        entries, states, invariants = map(tuple, self.by_role(inputs))
        stop = None if self.stop is None else outputs.pop()
        new_states, emitted = tuple(outputs[: len(states)]), tuple(outputs[len(states) :])
        return replace(
            self,
            entries=entries,
            states=states,
            invariants=invariants,
            new_states=new_states,
            emitted=emitted,
            stop=stop,
        )

    def equal_form(self, output: Variable) -> Variable | None:
        """`output` as a function of another stack, such as sigmoid(zs), if `forms` lists one."""
        assert output.owner is not None
        _, _, stacks = self.by_result(output.owner.outputs)
        for k, f, j in self.forms:
            if stacks[k] is output:
                return in_place_of(f(stacks[j]), output)
        return None

    def by_role(self, items: Sequence[Item]) -> tuple[list[Item], list[Item], list[Item]]:
        """Split a list with one item per inner input into sequences, states and invariants."""
        first, second = len(self.entries), len(self.entries) + len(self.states)
        return list(items[:first]), list(items[first:second]), list(items[second:])

    def by_result(self, items: Sequence[Item]) -> tuple[Item, list[Item], list[Item]]:
        """Split a list with one item per output into steps taken, last states and stacks."""
        count = 1 + len(self.states)
        return items[0], list(items[1:count]), list(items[count:])

    def infer(self, steps: Variable, *operands: Variable) -> list[Layout]:
        def shape_of(inner: Variable) -> list[Extent]:
            extents = [
                Axis(operands[n.position], n.number) if isinstance(n, OperandAxis) else n
                for n in self.known_shape(inner)
            ]
            # A length of 1 would mark an axis as broadcastable, so only such an axis may have it.
            return [
                1 if stretches else None if static_length(extent) == 1 else extent
                for extent, stretches in zip(extents, inner.broadcastable, strict=True)
            ]

        last = [Layout(state.dtype, tuple(shape_of(state))) for state in self.states]
        stacked = [Layout(row.dtype, (None, *shape_of(row))) for row in self.emitted]
        return [Layout("int64", ()), *last, *stacked]

    def known_shape(self, inner: Variable) -> list[OperandAxis | int | None]:
        """The shape that an inner variable has at every step, as far as it is known in advance.

        Each length is a number, an axis of one of the loop's operands, or None if it is unknown. If
        an output is fed back, so that it is also a state's next value, then it has the shape of
        that state. The body checks that with `fill`.
        """
        for state, new in zip(self.states, self.new_states, strict=True):
            if made_from(new, Fill) == (state, inner):
                inner = state if state.broadcastable == inner.broadcastable else inner
        shape: list[OperandAxis | int | None] = []
        for number in range(inner.ndim):
            extent = traced_to_a_leaf(Axis(inner, number))
            if not isinstance(extent, Axis) or static_length(extent) is not None:
                shape.append(static_length(extent))
            elif extent.variable in self.inner_inputs and self.is_steady(extent):
                position = self.inner_inputs.index(extent.variable)
                # A sequence has one more axis in front than its entry has.
                shape.append(OperandAxis(position, extent.number + (position < len(self.entries))))
            else:
                shape.append(None)
        return shape

    def is_steady(self, axis: Axis) -> bool:
        """Whether an axis of an inner input has the same length at every step.

        Only a state can change its length. An example is a shared variable to which each step
        appends a number.
        """
        new = dict(zip(self.states, self.new_states, strict=True)).get(axis.variable)
        return new is None or traced_to_a_leaf(Axis(new, axis.number)) == axis

    def compute(self, steps: Array, *operands: Array) -> Array:
        return self._run([None] * len(self.emitted), steps, *operands)

    def compute_for(self, node: Apply, uses: Uses, *operands: Array) -> Array:
        _, _, stacks = self.by_result(node.outputs)
        return self._run([rows_needed(stack, uses) for stack in stacks], *operands)

    def _run(self, kept: Sequence[int | None], steps: Array, *operands: Array) -> Array:
        """Run the loop by evaluating its body at each step, without generating any code.

        `kept[k]` says how many of the last rows to keep in stack k, where None means all of them.
        """
        sequences, states, invariants = self.by_role(operands)
        history: list[deque[Array]] = [deque(maxlen=count) for count in kept]
        taken = 0
        for t in range(count_steps(steps, *sequences)):
            inputs = [*(sequence[t] for sequence in sequences), *states, *invariants]
            values = evaluate(self.inner_outputs, dict(zip(self.inner_inputs, inputs, strict=True)))
            states, taken = [values[state] for state in self.new_states], t + 1
            for row, rows in zip(self.emitted, history, strict=True):
                rows.append(values[row])
            if self.stop is not None and values[self.stop]:
                break

        stacks = []
        for k, (row, rows) in enumerate(zip(self.emitted, history, strict=True)):
            if k < len(self.states) and len({value.shape for value in rows}) > 1:
                # This state is a shared variable that changes its shape, so its rows are ragged.
                stacks.append(np.fromiter(rows, object))
            else:
                stacks.append(
                    stack_rows([*rows], row.dtype) if rows else self._no_rows(row, operands)
                )
        return np.int64(taken), *map(np.array, states), *stacks

    def _no_rows(self, row: Variable, operands: Sequence[Array]) -> Array:
        """The empty stack that a loop of no steps gives for `row`. See no_steps.py."""

        def lengths(*inputs: Array) -> list[int]:
            asked = trial_lengths(row)
            values = evaluate(asked, dict(zip(self.inner_inputs, inputs, strict=True)))
            return [values[length] for length in asked]

        known = self.known_shape(row)
        shape = [
            operands[n.position].shape[n.number] if isinstance(n, OperandAxis) else n or 0
            for n in known
        ]
        if None in known:
            sequences, states, invariants = self.by_role(operands)
            entries = [np.zeros(whole.shape[1:], whole.dtype) for whole in sequences]
            shape = tried_shape(lengths, shape, *entries, *states, *invariants)
        return np.zeros([0, *shape], row.dtype)

    def notation(self, *operands: str) -> str:
        return "scan(...)" if len(operands) > 4 else f"scan({', '.join(operands)})"
