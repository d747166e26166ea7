"""Translate a call of `scan` into the simple loop of loop.py, which compilers call *lowering*.

The simple loop has only sequences, *states*, which each step hands to the next, and *invariants*,
which are the same at every step. The rest of what `scan` offers is expressed with those. A *tap* is
an offset at which the step reads: with the taps [-1, 0], step t gets x[t - 1] and x[t].

    a sequence with several taps           several shifted slices of that sequence
    an output that looks k steps back      k states, each of which passes its value to the next
    a shared variable that is updated      one more state
    anything else that the step reads      an invariant
"""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from minitheano.compiler.branches import always_run
from minitheano.compiler.catalog import CATALOG
from minitheano.compiler.compound import cut_out, free_copy, ops_within
from minitheano.compiler.mode import get_mode
from minitheano.compiler.replacements import default_updates
from minitheano.control.branches import has_ifelse
from minitheano.control.loops.arguments import (
    Updates,
    as_list,
    call_step,
    parse_step_result,
    sequence_taps,
    state_taps,
)
from minitheano.control.loops.edges import sequence_of, squashed_form, with_logs_outside
from minitheano.control.loops.op import Scan, State, build_loop
from minitheano.graph.arithmetic import switch
from minitheano.graph.elementwise import cast
from minitheano.graph.node import Apply
from minitheano.graph.op import Op
from minitheano.graph.shapes import fill
from minitheano.graph.traverse import ancestors, substitute, topological_order
from minitheano.graph.types import Operand, TensorType
from minitheano.graph.variables import SharedVariable, Variable, as_variable
from minitheano.messages.errors import MissingInputError
from minitheano.ops.elementwise.identities import identity
from minitheano.ops.elementwise.logic import minimum
from minitheano.ops.elementwise.probes import GradClip
from minitheano.ops.shapes.broadcasting import Length, patternbroadcast
from minitheano.ops.shapes.lengths import as_lengths
from minitheano.ops.sparse.types import is_sparse
from minitheano.ops.traits import traits
from minitheano.settings import config


def lower(
    fn: Callable[..., Any],
    sequences: Any,
    outputs_info: Any,
    non_sequences: Any,
    n_steps: Operand = None,
    truncate_gradient: int = -1,
    go_backwards: bool = False,
    mode: Any = None,
    strict: bool = False,
) -> tuple[list[Variable], dict[int, Variable], Updates]:
    """Build the loop. The arguments are those of `scan`.

    Returns the *stack* of each output (its values at all the steps, in one array), the last value
    of each output that is fed back (in a dict, by the output's position), and the updates.
    """
    # 1. Make a symbolic argument for each thing that the step receives.
    shifted = [
        whole for given in as_list(sequences) for whole in sequence_taps(given, go_backwards)
    ]
    entries = {_entry_of(whole): whole for whole in shifted}
    sequence_of.update(entries)
    steps = number_of_steps(n_steps, shifted)
    recurrences = [taps and _Recurrence(*taps) for taps in map(state_taps, as_list(outputs_info))]
    past = [value for recurrence in recurrences if recurrence for value in recurrence.arguments]
    fixed = [v if v is None else as_variable(v) for v in as_list(non_sequences)]

    if config.compute_test_value != "off":  # each argument gets its value at the first step
        firsts = [pair for r in recurrences if r for pair in zip(r.lags, r.firsts, strict=True)]
        for inner, first in [*((entry, whole[0]) for entry, whole in entries.items()), *firsts]:
            inner.tag = identity(first).tag

    # 2. Call the step, once. Each output that is fed back becomes one or more states.
    result, built = call_step(fn, [*entries, *past, *fixed])
    outputs, updates, stop = parse_step_result(result)
    if sparse := list(filter(is_sparse, [*outputs, *updates])):
        raise TypeError(f"A step cannot return or update {sparse[0]}, which is sparse.")
    if recurrences and len(recurrences) != len(outputs):
        raise ValueError(
            f"outputs_info has {len(recurrences)} entries, but the step returns {len(outputs)} "
            "outputs. Give one entry per output, with None for one that is not fed back."
        )
    states: list[State] = []
    state_of_output: dict[int, int] = {}  # which state holds the newest value of each output
    for position, recurrence in enumerate(recurrences):
        if recurrence:
            outputs[position] = recurrence.with_state_type(outputs[position], position)
            state_of_output[position] = len(states)
            states += recurrence.states(outputs[position])

    # 3. Each shared variable that the step updates becomes one more state.
    outside = {v for v in fixed if v is not None and not isinstance(v, SharedVariable)}
    computed = [*outputs, *as_list(stop), *(state.new for state in states)]
    _add_default_updates(updates, computed, outside)
    inner_shared = {shared: free_copy(shared) for shared in updates}
    states += [State(inner_shared[shared], new, shared) for shared, new in updates.items()]
    body = substitute([*computed, *updates.values()], {v: v for v in outside} | inner_shared)
    read, passed = ancestors(body, stop=outside), set(fixed)
    hidden = [v for v in read if isinstance(v, SharedVariable) and v not in passed]
    if strict and hidden:
        raise MissingInputError(f"With strict=True, {hidden} must be among the non_sequences.")

    # 4. Cut the body out of the surrounding graph. What it reads from there becomes an invariant.
    varying = {*entries, *(state.inner for state in states)}
    body, invariants = cut_out(body, variables_in_body(varying, body, outside, built))
    # So does a non-sequence that the step ignores, or `function` would call it an unused input.
    ignored = outside.difference(read)
    invariants |= {v: free_copy(v) for v in fixed if v in ignored}
    operands = {inner: outer for outer, inner in invariants.items()}
    mode, forms = None if mode is None else get_mode(mode), []
    if mode is None or mode.includes("stabilize"):  # see edges.py
        body = with_logs_outside(body, entries, operands)
        forms = [squashed_form(row) for row in body[: len(outputs)]]

    # 5. Build the op. The body lists the outputs, the stop condition, and then the new states.
    new_values = body[len(body) - len(states) :]
    last, stacks = build_loop(
        steps,
        entries,
        [state._replace(new=new) for state, new in zip(states, new_values, strict=True)],
        operands,
        body[: len(outputs)],
        None if stop is None else body[len(outputs)],
        int(truncate_gradient),
        mode,
        forms,
    )

    final = Updates(zip(updates, last[len(states) - len(updates) :], strict=True))
    for shared in updates:
        # A default update that reads the step's arguments cannot run outside the loop. That happens
        # with rng.uniform(x_t.shape), for example. Replace it by the value after the last step.
        default = vars(shared).get("default_update")
        if isinstance(default, Variable) and not varying.isdisjoint(ancestors([default])):
            shared.default_update = final[shared]
    return stacks, {position: last[k] for position, k in state_of_output.items()}, final


class _Recurrence:
    """An output that is fed back to later steps.

    `lags[k]` stands for its value k + 1 steps ago, and `firsts[k]` is that value at the first step.
    `arguments` holds the lags that the user's taps ask for.
    """

    def __init__(self, initial: Variable, taps: Sequence[int]) -> None:
        depth = -min(taps)
        self.firsts = (
            [initial] if depth == 1 else [initial[depth - lag] for lag in range(1, depth + 1)]
        )
        name = initial.name or "state"
        self.lags = [free_copy(first) for first in self.firsts]
        for lag, inner in enumerate(self.lags, 1):
            inner.name = f"{name}[t-{lag}]"
        self.arguments = [self.lags[-tap - 1] for tap in taps]

    def with_state_type(self, new: Variable, position: int) -> Variable:
        """The step's output `new`, converted to the type of its initial value."""
        first = self.firsts[0]
        if new.ndim != first.ndim or np.result_type(new.dtype, first.dtype) != first.dtype:
            raise ValueError(
                f"Output {position} of the step is {new.type}, but its first value in outputs_info "
                f"is {first.type}. Give the first value the output's dtype and number of axes."
            )
        return patternbroadcast(cast(new, first.dtype), first.broadcastable)

    def states(self, new: Variable) -> list[State]:
        """One state for each lag. A step moves every value one lag further into the past."""
        values = [new, *self.lags[:-1]]
        return [
            State(inner, fill(inner, value), first)  # fill checks that the shape stays the same
            for inner, value, first in zip(self.lags, values, self.firsts, strict=True)
        ]


def _entry_of(sequence: Variable) -> Variable:
    """A new variable that stands for `sequence[t]` inside the step."""
    if is_sparse(sequence):
        raise TypeError(f"{sequence} is sparse, and cannot be a sequence. Index it in the step.")
    return TensorType(sequence.dtype, sequence.broadcastable[1:])(f"{sequence.name or 'x'}[t]")


def number_of_steps(n_steps: Operand, sequences: Sequence[Variable]) -> Variable:
    """`n_steps` if it is given, or else the length of the shortest sequence."""
    if n_steps is not None:
        return as_lengths([n_steps])[0]
    if not sequences:
        raise ValueError("scan cannot tell how many steps to take. Give sequences, or n_steps.")
    return reduce(minimum, map(Length(0), sequences))


def _add_default_updates(
    updates: dict[SharedVariable, Variable], computed: list[Variable], outside: set[Variable]
) -> None:
    """Add to `updates` the default update of each shared variable that the step reads.

    A *default update* is a new value that a shared variable gets without the user asking. That of a
    random state is the next state, which is why each step draws new numbers. A default update may
    itself read further shared variables, so the search repeats until it finds no more.
    """
    while True:
        results = [*computed, *updates.values()]
        read = [v for v in ancestors(results, stop=outside) if v not in updates]
        found = default_updates(read, topological_order(results, stop=outside))
        if not found:
            return
        updates |= found


def variables_in_body(
    varying: set[Variable], body: list[Variable], outside: set[Variable], built: set[Apply]
) -> set[Variable]:
    """The variables that must be computed in the body. All others are computed before the loop.

    A node belongs to the body if it depends on a variable in `varying`, which changes from step to
    step. It also belongs there if it has an effect such as printing, if the step `built` it inside
    a branch that may not be taken, or if its gradient must be taken separately at each step.

    The search back from `body` stops only at the variables in `outside`, which are the
    non-sequences. So, as in Theano, a `grad_clip` that the step reads clips at each step, even if
    it was applied before `scan` was called.
    """
    conditional = built & _nodes_in_branches(body)
    inside = set(varying)
    for node in topological_order(body, stop=outside):
        stays = (
            traits(node.op).has_effects or node in conditional or not inside.isdisjoint(node.inputs)
        )
        if stays or not all(map(_has_linear_gradient, ops_within(node.op))):
            inside.update(node.outputs)
    return inside


def _has_linear_gradient(op: Op) -> bool:
    """Whether the derivative rule of `op` is surely linear: rule(g + h) = rule(g) + rule(h).

    Only then may the op move out of the loop, where it receives the adjoints of all steps added up.
    That fails for `grad_clip`, because clipping a sum differs from clipping its terms. It may also
    fail for a rule that the user wrote.
    """
    is_known = CATALOG.get(op.name) in (op, type(op)) or isinstance(op, Scan)
    return is_known and not isinstance(op, GradClip)


def _nodes_in_branches(body: list[Variable]) -> set[Apply]:
    """The nodes that only a branch of an `ifelse` or a `switch` needs.

    Moved out of the loop, such a node would lose the protection of its condition. It could then
    raise an error, or put a NaN in a gradient, although no step takes its branch.
    """
    nodes = topological_order(body)
    branches = [v for node in nodes if node.op is switch for v in node.inputs[1:]]
    masked = topological_order(
        branches, inputs_of=lambda n: n.inputs if traits(n.op).is_elementwise else ()
    )
    lazy = set(nodes) - always_run(nodes, body) if has_ifelse(body) else set()
    return lazy | {node for node in masked if traits(node.op).is_elementwise}
