"""The `Scan` op and its gradient, which is known as backpropagation through time.

The gradient of a loop is a second loop, which visits the same steps from the last to the first. Its
body is the ordinary backward pass through the first loop's body. Each part of the forward loop has
a counterpart in the backward loop:

    a state        its adjoint is a state too, which each step hands to the step before it
    a sequence     each step emits the adjoint of its entry, and these rows are stacked
    an invariant   every step used it, so one more state adds up its shares from all the steps
    a stack        its adjoint is a sequence, of which each step reads one row

The backward loop also needs the values that the states had at each step. That is why a loop always
emits its states. Their stacks are built only if something reads them.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, compress
from typing import TYPE_CHECKING, NamedTuple

from minitheano.autodiff.backward import BackwardPass
from minitheano.autodiff.shares import unless_zero
from minitheano.compiler.compound import free_copy
from minitheano.compiler.mode import Mode
from minitheano.compiler.rewrites.guards import settled
from minitheano.compiler.schedule import Uses
from minitheano.compiler.tables import is_large
from minitheano.control.branches import IfElse, ifelse
from minitheano.control.loops.arguments import as_list
from minitheano.control.loops.code import LoopWriter
from minitheano.control.loops.last_rows import last_rows_reversed
from minitheano.control.loops.lookups import writes_in
from minitheano.control.loops.loop import Loop
from minitheano.graph.arithmetic import eq, maximum, switch
from minitheano.graph.indexing import Subtensor
from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients, Op
from minitheano.graph.shapes import Fill, fill
from minitheano.graph.traverse import leaves, substitute
from minitheano.graph.types import Operand
from minitheano.graph.variables import Variable
from minitheano.ops.elementwise.identities import disconnected_grad, identity, untampered
from minitheano.ops.shapes.filling import zeros_like
from minitheano.ops.shapes.indexing import inc_subtensor
from minitheano.ops.traits import made_from, pattern_of

if TYPE_CHECKING:
    from minitheano.compiler.codegen import Writer


class State(NamedTuple):
    """A value that each step hands to the next."""

    inner: Variable  # the body's input: the value before a step
    new: Variable  # the body's output: the value after that step
    first: Variable  # an outer variable: the value before the first step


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
    """Add a loop to the graph. Returns the last states, and the stack of each of `emitted`.

    `sequences` and `invariants` map each input of the body to the outer variable that supplies it.
    `forms` has, for each of `emitted`, None or a pair (f, z) such that the emitted value is f(z).
    The loop then stacks z too, so that log(sigmoid(z)) can be made stable even if only the sigmoid
    is inside the loop: see edges.py.
    """
    inner, new = tuple(s.inner for s in states), tuple(s.new for s in states)
    inputs = tuple(sequences), inner, tuple(invariants)
    rows, known = [*inner, *emitted], []
    for position, form in enumerate(forms, len(inner)):
        if form:
            known.append((position, form[0], len(rows)))
            rows.append(form[1])
    op: Loop = Scan(*inputs, new, tuple(rows), stop, truncate_gradient, mode, tuple(known))
    # A gradient may hold a formula twice, as written and in a form that cannot overflow, in case a
    # variable is replaced later (see compiler/rewrites/guards.py). No variable of a body can be
    # replaced any more, so choose between the two now.
    op = op.with_inner_graph(lambda inputs, outputs: (inputs, settled(outputs)))
    node = Apply(op, [steps, *sequences.values(), *(s.first for s in states), *invariants.values()])
    _, last, stacks = op.by_result(node.outputs)
    return last, stacks[len(states) : len(states) + len(emitted)]


class Scan(Loop):
    """The op that `scan` builds: a loop that runs its inner graph once for each step."""

    name = "scan"
    inputs, outputs = Loop.inner_inputs, Loop.inner_outputs  # Theano's names for them

    def call(self, node: Apply, writer: Writer, uses: Uses, operands: Sequence[str]) -> str:
        return f"{LoopWriter(self, node, writer, uses).define()}({', '.join(operands)})"

    def inputs_behind(self, node: Apply, outputs: Sequence[Variable]) -> Sequence[Variable]:
        """The operands on which these of the loop's `outputs` depend."""
        results = zip(node.outputs[1:], [*self.states, *self.emitted], strict=True)
        wanted = [inner for outer, inner in results if outer in outputs]
        inner = _inputs_needed_for([*wanted, *as_list(self.stop)], self)
        operands = zip(self.inner_inputs, node.inputs[1:], strict=True)
        return [node.inputs[0], *(operand for v, operand in operands if v in inner)]

    def pullback(
        self, node: Apply, adjoints: Sequence[Variable | None], wanted: Sequence[bool]
    ) -> Gradients:
        """The share of each operand. The first, which is the number of steps, gets none."""
        asked = list(compress(self.inner_inputs, wanted[1:]))
        shares = _BackwardLoop(self, node, adjoints, asked).shares()
        return [None, *(shares.get(inner) for inner in self.inner_inputs)]


def _inputs_needed_for(results: list[Variable], loop: Loop) -> set[Variable]:
    """The inner inputs that `results` depend on, at the same step or at an earlier one."""
    new_value = dict(zip(loop.states, loop.new_states, strict=True))
    found: set[Variable] = set()
    while more := set(leaves(results)) - found:
        found |= more
        results = [new_value[v] for v in more if v in new_value]
    return found


class _BackwardLoop:
    """Builds the gradient of one loop node.

    `adjoints` has the adjoint of each output of the node, or None. `asked` lists the inputs of the
    body whose operands need a share.
    """

    def __init__(
        self, loop: Loop, node: Apply, adjoints: Sequence[Variable | None], asked: list[Variable]
    ) -> None:
        self.loop, self.asked = loop, asked
        self.outer = dict(zip(loop.inner_inputs, node.inputs[1:], strict=True))
        self.taken, last, self.stacks = loop.by_result(node.outputs)
        _, of_last, of_stacks = loop.by_result(adjoints)

        # The backward pass through the body starts from the adjoints of all the step's results. One
        # result may be computed from another: if the step returns h and 2 * h, then h must also get
        # a share from 2 * h. But `BackwardPass`, unlike the small library's walk, adds no shares to
        # a seed. So the seeds are copies of the results, such as identity(h).
        seeds: dict[Variable, Variable] = {}
        # For each state whose adjoint the backward loop carries from step to step: the inner
        # variable for that adjoint, and its first value, which is the adjoint of the last state.
        self.carried: dict[Variable, tuple[Variable, Variable]] = {}
        results = zip([*loop.new_states, *loop.emitted], [*of_last, *of_stacks], strict=True)
        relevant = _inputs_needed_for([v for v, g in results if g is not None], loop)
        for state, new, end, g in zip(loop.states, loop.new_states, last, of_last, strict=True):
            leads_to_asked = not _inputs_needed_for([state], loop).isdisjoint(asked)
            if state.type.is_float and leads_to_asked and (state in relevant or g is not None):
                seeds[identity(new)] = inner = free_copy(state)
                self.carried[state] = inner, zeros_like(end) if g is None else g

        # The backward loop reads the forward loop's operands, and the adjoint of each stack.
        self.sequences = {entry: self.outer[entry] for entry in loop.entries}
        self.invariants = {v: self.outer[v] for v in loop.invariants}
        for row, g in zip(loop.emitted, of_stacks, strict=True):
            if g is not None and row.type.is_float:
                seeds[self._seed_for(row, g)] = inner = free_copy(row)
                self.sequences[inner] = g
        self.step = BackwardPass(seeds, [*self.carried, *asked])

    def _seed_for(self, row: Variable, g: Variable) -> Variable:
        """The copy of `row` at which the backward pass starts. `g` is the adjoint of its stack.

        If the stack is read only in a branch of an `ifelse`, then `g` counts only when that branch
        is taken. The copy then passes nothing back at other times, since 0 * NaN would be NaN.
        """
        condition = unless_zero(g)
        if condition is None:
            return identity(row)
        counts = free_copy(condition)
        self.invariants[counts] = condition
        return IfElse()(counts, row, disconnected_grad(row))

    def shares(self) -> dict[Variable, Variable]:
        """Build the backward loop. For each input of the body, return the share of its operand."""
        loop, taken = self.loop, self.taken
        lookups = {  # for each large table that the steps only look up: see lookups.py
            table: writes
            for table, g in self._adjoints(loop.invariants).items()
            if is_large(self.outer[table]) and (writes := writes_in(g, loop))
        }
        states = {v: state for v, state in self._states().items() if v not in lookups}
        rows = {v: fill(v, g) for v, g in self._adjoints(loop.entries).items()}
        emitted = list(rows.values())
        for write in chain(*lookups.values()):
            zeros, g, index = write.inputs
            # `fill` tells the shape of g, which a loop that takes no steps must know.
            emitted += [fill(Subtensor(pattern_of(write))(zeros, index), g), index]
        body = self._reusing_stacks([*(state.new for state in states.values()), *emitted])
        read = set(leaves(body))

        # `first` is the earliest step that the backward loop visits. Forward mode sets
        # `untampered`, because it needs the true derivative.
        is_truncated = loop.truncate_gradient >= 0 and not untampered.get()
        first = maximum(taken - loop.truncate_gradient, 0) if is_truncated else 0

        def backwards(inner: Variable, whole: Variable) -> Variable:
            if is_truncated and inner not in loop.entries:  # one row for each step taken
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
        # A state that a step overwrites without reading it gets a share only if no step is taken.
        # If the state may change its shape, its share of zeros needs the shape of its first value.
        for state in self.carried.keys() - self._adjoints(loop.states):
            if None in loop.known_shape(state):
                shares[state] = ifelse(taken, zeros_like(self.outer[state]), shares[state])
        if is_truncated:
            shares |= {state: self._truncated_share(state, shares, first) for state in self.carried}
        # The entries of a sequence that the backward loop did not visit get a share of zero.
        for entry, stack in zip(rows, stacks, strict=False):
            zeros = zeros_like(self.outer[entry], stack.dtype)
            shares[entry] = inc_subtensor(zeros[first:taken], stack[::-1])
        pairs = iter(stacks[len(rows) :])  # the stacks of g and of the index, for each write
        for table, writes in lookups.items():
            shares[table] = zeros_like(self.outer[table], writes[0].output.dtype)
            for write in writes:
                shares[table] = write.op(shares[table], next(pairs), next(pairs))
        return shares

    def _truncated_share(
        self, state: Variable, at_cut: dict[Variable, Variable], steps_cut: Operand
    ) -> Variable:
        """The share of a state's first value, when `truncate_gradient` skips the first steps.

        The backward loop stops `steps_cut` steps before the start, and `at_cut` has the adjoint of
        each state at that point. If no step was skipped, that adjoint is the share. Otherwise the
        share is zero, unless the first value has by then only moved on to another state.

        That happens with taps=[-2, -1]. The value that step 0 reads as h[t - 1] is read again by
        step 1 as h[t - 2], so the value gets a share even if step 0 is skipped.
        """
        passes_to = {
            filling[1]: tap
            for tap, new in zip(self.loop.states, self.loop.new_states, strict=True)
            if (filling := made_from(new, Fill)) and filling[1] is not tap
        }
        share = zeros_like(at_cut[state])
        for steps in range(len(self.loop.states)):
            if state in at_cut:
                share = switch(eq(steps_cut, steps), at_cut[state], share)
            if state not in passes_to:
                break
            state = passes_to[state]
        return share

    def _adjoints(self, inputs: Sequence[Variable]) -> dict[Variable, Variable]:
        """The adjoints that one backward step gives to `inputs`, leaving out any unneeded one."""
        found = {v: self.step.adjoint(v) for v in inputs if v in self.asked or v in self.carried}
        return {v: share.value for v, share in found.items() if share}

    def _states(self) -> dict[Variable, State]:
        """The backward loop's states: the adjoint of each state, and a total for each invariant."""
        states = {}
        earlier = self._adjoints(self.loop.states)
        for state, (inner, first) in self.carried.items():
            # An adjoint has the shape of its state. If that shape may change from step to step,
            # take it from the value that the state had at this step.
            model = state if None in self.loop.known_shape(state) else inner
            new = fill(model, earlier[state]) if state in earlier else zeros_like(inner)
            states[state] = State(inner, new, first)
        for invariant, g in self._adjoints(self.loop.invariants).items():
            total = free_copy(g)
            states[invariant] = State(total, total + g, zeros_like(self.outer[invariant], g.dtype))
        return states

    def _reusing_stacks(self, body: list[Variable]) -> list[Variable]:
        """`body`, changed to read values from the forward loop's stacks and not recompute them."""
        saved = {}
        for row, stack in zip(self.loop.emitted, self.stacks, strict=True):
            if row.owner:
                saved[row] = free_copy(row)
                self.sequences[saved[row]] = stack
            elif row in self.loop.states:
                self.sequences[row] = stack
        return substitute(body, saved)
