"""The loop op, and its gradient: another loop, which runs backwards.

Backpropagation through time. The adjoint of each state is a state of the backward loop. The
adjoint of a sequence is emitted row by row, and that of an invariant is summed over the steps.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from minitheano.autodiff.backward import BackwardPass
from minitheano.compiler.compound import free_copy
from minitheano.compiler.mode import Mode
from minitheano.compiler.rewrites.guards import settled
from minitheano.compiler.schedule import Uses
from minitheano.control.branches.gradient import unless_zero
from minitheano.control.branches.ifelse import ifelse
from minitheano.control.branches.op import IfElse
from minitheano.control.loops.code import write_loop
from minitheano.control.loops.loop import Loop
from minitheano.control.loops.tails import last_rows_reversed
from minitheano.graph.arithmetic import eq, maximum, switch
from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients, Op
from minitheano.graph.shapes import Fill, fill
from minitheano.graph.traverse import leaves, substitute
from minitheano.graph.types import Operand
from minitheano.graph.variables import Variable
from minitheano.ops.elementwise.identities import disconnected_grad, identity, untampered
from minitheano.ops.shapes.filling import zeros_like
from minitheano.ops.shapes.indexing import inc_subtensor

if TYPE_CHECKING:
    from minitheano.compiler.codegen import Writer


class State(NamedTuple):
    inner: Variable  # as a step finds it
    new: Variable  # as a step leaves it
    first: Variable  # outside the loop


def build_loop(
    steps: Variable,
    sequences: dict[Variable, Variable],
    states: Sequence[State],
    invariants: dict[Variable, Variable],
    emitted: Sequence[Variable],
    stop: Variable | None = None,
    truncate_gradient: int = -1,
    mode: Mode | None = None,
    forms: Sequence[tuple[Op, Variable] | None] = (),
) -> tuple[list[Variable], list[Variable]]:
    """The last states, and the stack of each of `emitted`. The dicts go from inner to outer.

    `forms` may say, for each of `emitted`, that it is some op of another inner variable.
    """
    inner, new = tuple(s.inner for s in states), tuple(s.new for s in states)
    inputs = tuple(sequences), inner, tuple(invariants)
    rows, known = [*inner, *emitted], []
    for position, form in enumerate(forms, len(inner)):
        if form:
            known.append((position, form[0], len(rows)))
            rows.append(form[1])
    op: Loop = Scan(*inputs, new, tuple(rows), stop, truncate_gradient, mode, tuple(known))
    # Nothing can be substituted in a loop's body, so the guards in it can be decided now.
    op = op.with_inner_graph(lambda inputs, outputs: (inputs, settled(outputs)))
    node = Apply(op, [steps, *sequences.values(), *(s.first for s in states), *invariants.values()])
    _, last, stacks = op.by_result(node.outputs)
    return last, stacks[len(states) : len(states) + len(emitted)]


class Scan(Loop):
    """The op that `scan` builds: a loop that runs its inner graph once for each step."""

    name = "scan"
    inputs, outputs = Loop.inner_inputs, Loop.inner_outputs  # Theano's names for them

    def call(self, node: Apply, writer: Writer, uses: Uses, operands: Sequence[str]) -> str:
        return f"{write_loop(self, node, writer, uses)}({', '.join(operands)})"

    def inputs_behind(self, node: Apply, outputs: Sequence[Variable]) -> Sequence[Variable]:
        """The operands on which these of the loop's `outputs` depend."""
        results = dict(zip(node.outputs[1:], [*self.new_states, *self.emitted], strict=True))
        last = [
            state for state, v in zip(self.states, node.outputs[1:], strict=False) if v in outputs
        ]
        tests = [] if self.stop is None else [self.stop]
        inner = _leading_to([*(results[v] for v in outputs if v in results), *last, *tests], self)
        operands = zip(self.inner_inputs, node.inputs[1:], strict=True)
        return [node.inputs[0], *(operand for v, operand in operands if v in inner)]

    def pullback(
        self, node: Apply, adjoints: Sequence[Variable | None], wanted: Sequence[bool]
    ) -> Gradients:
        asked = [v for v, is_wanted in zip(self.inner_inputs, wanted[1:], strict=True) if is_wanted]
        shares = _BackwardLoop(self, node, adjoints, asked).shares()
        return [None, *(shares.get(inner) for inner in self.inner_inputs)]


def _leading_to(results: list[Variable], loop: Loop) -> set[Variable]:
    """The inner inputs that `results` depend on, at the same step or at an earlier one."""
    new_value = dict(zip(loop.states, loop.new_states, strict=True))
    found: set[Variable] = set()
    while more := set(leaves(results)) - found:
        found |= more
        results = [new_value[v] for v in more if v in new_value]
    return found


class _BackwardLoop:
    """The gradient of one loop node, for those of its inner inputs that are `asked` for."""

    def __init__(
        self, loop: Loop, node: Apply, adjoints: Sequence[Variable | None], asked: list[Variable]
    ) -> None:
        self.loop, self.asked = loop, asked
        self.outer = dict(zip(loop.inner_inputs, node.inputs[1:], strict=True))
        self.taken, last, self.stacks = loop.by_result(node.outputs)
        _, of_last, of_stacks = loop.by_result(adjoints)

        # A backward step starts from the adjoints of all that the forward step gave. If it gave h
        # and 2 * h, then h must also get a share from 2 * h, but the variable that a walk starts
        # from takes no shares. So the walk starts from copies, such as identity(h).
        seeds: dict[Variable, Variable] = {}
        self.carried: dict[Variable, tuple[Variable, Variable]] = {}  # inner adjoint, first value
        results = zip([*loop.new_states, *loop.emitted], [*of_last, *of_stacks], strict=True)
        relevant = _leading_to([v for v, g in results if g is not None], loop)
        for state, new, end, g in zip(loop.states, loop.new_states, last, of_last, strict=True):
            leads_to_asked = not _leading_to([state], loop).isdisjoint(asked)
            if state.type.is_float and leads_to_asked and (state in relevant or g is not None):
                seeds[identity(new)] = inner = free_copy(state)
                self.carried[state] = inner, zeros_like(end) if g is None else g
        self.sequences = {entry: self.outer[entry] for entry in loop.entries}
        self.invariants = {v: self.outer[v] for v in loop.invariants}
        for row, g in zip(loop.emitted, of_stacks, strict=True):
            if g is not None and row.type.is_float:
                seeds[self._as_it_counts(row, g)] = inner = free_copy(row)
                self.sequences[inner] = g
        self.step = BackwardPass(seeds, [*self.carried, *asked])

    def _as_it_counts(self, row: Variable, g: Variable) -> Variable:
        """A copy of `row`, which passes nothing back when its stack's adjoint `g` is all zeros."""
        condition = unless_zero(g)
        if condition is None:
            return identity(row)
        counts = free_copy(condition)
        self.invariants[counts] = condition
        return IfElse()(counts, row, disconnected_grad(row))

    def shares(self) -> dict[Variable, Variable]:
        """The adjoint of the operand behind each inner input."""
        loop, taken = self.loop, self.taken
        states = self._states()
        rows = {v: fill(v, g) for v, g in self._adjoints(loop.entries).items()}
        body = self._reading_back([*(state.new for state in states.values()), *rows.values()])
        read = set(leaves(body))

        is_truncated = loop.truncate_gradient >= 0 and not untampered.get()
        first = maximum(taken - loop.truncate_gradient, 0) if is_truncated else 0

        def backwards(inner: Variable, whole: Variable) -> Variable:
            if is_truncated and inner not in loop.entries:  # it has one row per step taken
                return last_rows_reversed(whole, loop.truncate_gradient)
            return whole[first:taken][::-1]

        sequences = {v: backwards(v, whole) for v, whole in self.sequences.items() if v in read}
        ends, stacks = build_loop(
            taken - first if is_truncated else taken,
            sequences,
            [state._replace(new=new) for state, new in zip(states.values(), body, strict=False)],
            {v: outer for v, outer in self.invariants.items() if v in read},
            body[len(states) :],
            mode=loop.mode,
        )

        shares = dict(zip(states, ends, strict=True))
        for state in self.carried.keys() - self._adjoints(loop.states):
            if None in loop.known_shape(state):  # any step overwrites it, perhaps in another shape
                shares[state] = ifelse(taken, zeros_like(self.outer[state]), shares[state])
        if is_truncated:
            shares |= {state: self._past_the_cut(state, shares, first) for state in self.carried}
        for entry, stack in zip(rows, stacks, strict=True):
            zeros = zeros_like(self.outer[entry], stack.dtype)
            shares[entry] = inc_subtensor(zeros[first:taken], stack[::-1])
        return shares

    def _past_the_cut(
        self, state: Variable, at_cut: dict[Variable, Variable], steps_cut: Operand
    ) -> Variable:
        """The share of a state's first value, when `truncate_gradient` cuts off the first steps.

        It is zero unless no step was cut off, or the value is still in use at the cut. With
        taps=[-2, -1], the value that step 0 reads as h[t - 1] is read by step 1 as h[t - 2], and so
        gets a share even if step 0 is cut off.
        """
        waits_in = {
            new.owner.inputs[1]: tap
            for tap, new in zip(self.loop.states, self.loop.new_states, strict=True)
            if new.owner and isinstance(new.owner.op, Fill) and new.owner.inputs[1] is not tap
        }
        share = zeros_like(at_cut[state])
        for steps in range(len(self.loop.states)):
            if state in at_cut:
                share = switch(eq(steps_cut, steps), at_cut[state], share)
            if state not in waits_in:
                break
            state = waits_in[state]
        return share

    def _adjoints(self, inputs: Sequence[Variable]) -> dict[Variable, Variable]:
        """What one backward step gives to those of `inputs` that need it and get anything."""
        found = {v: self.step.adjoint(v) for v in inputs if v in self.asked or v in self.carried}
        return {v: share.value for v, share in found.items() if share}

    def _states(self) -> dict[Variable, State]:
        """The backward loop's states: the adjoint of each state, and a total for each invariant."""
        states = {}
        earlier = self._adjoints(self.loop.states)
        for state, (inner, first) in self.carried.items():
            # An adjoint has its state's shape, which a shared variable may change as it goes.
            model = state if None in self.loop.known_shape(state) else inner
            new = fill(model, earlier[state]) if state in earlier else zeros_like(inner)
            states[state] = State(inner, new, first)
        for invariant, g in self._adjoints(self.loop.invariants).items():
            total = free_copy(g)
            states[invariant] = State(total, total + g, zeros_like(self.outer[invariant], g.dtype))
        return states

    def _reading_back(self, body: list[Variable]) -> list[Variable]:
        """`body`, with what the forward loop has stacked read from there, not computed again."""
        saved = {}
        for row, stack in zip(self.loop.emitted, self.stacks, strict=True):
            if row.owner:
                saved[row] = free_copy(row)
                self.sequences[saved[row]] = stack
            elif row in self.loop.states:
                self.sequences[row] = stack
        return substitute(body, saved)
