"""`scan`: call the user's step once, on symbolic arguments, and lower the result to a loop.

Taps become plain parts of that loop. A sequence with several taps is several shifted sequences,
and an output that looks k steps back is k states, each of which passes its value to the next.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from minitheano.compiler.catalog import CATALOG
from minitheano.compiler.compound import cut_out, free_copy, ops_within
from minitheano.compiler.mode import get_mode
from minitheano.compiler.replacements import stand_in
from minitheano.control.branches.code import always_run
from minitheano.control.branches.op import has_ifelse
from minitheano.control.loops.arguments import (
    Updates,
    as_list,
    call_step,
    parse_step_result,
    sequence_taps,
    state_taps,
    until,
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
from minitheano.messages.purpose import Purpose, building_for
from minitheano.ops.elementwise.identities import identity
from minitheano.ops.elementwise.logic import minimum
from minitheano.ops.elementwise.probes import GradClip
from minitheano.ops.random.state import next_states
from minitheano.ops.shapes.broadcasting import Length, patternbroadcast
from minitheano.ops.shapes.lengths import as_lengths
from minitheano.ops.sparse.types import is_sparse
from minitheano.ops.traits import traits
from minitheano.settings import config

__all__ = ["scan", "until"]


def scan(
    fn: Callable[..., Any],
    sequences: Any = None,
    outputs_info: Any = None,
    non_sequences: Any = None,
    n_steps: Operand = None,
    truncate_gradient: int = -1,
    go_backwards: bool = False,
    mode: Any = None,
    name: str | None = None,
    profile: bool = False,
    allow_gc: bool | None = None,
    strict: bool = False,
    return_list: bool = False,
) -> tuple[Any, Updates]:
    """Loop `fn` over `sequences`. Gives its outputs, stacked over the steps, and the updates.

    `fn` receives an entry of each sequence, the earlier values of each output that has a first
    value in `outputs_info`, and the `non_sequences`. It returns its outputs, and may add a dict of
    updates and `until(condition)`.

    `mode` compiles the step. `name`, `profile` and `allow_gc` cannot change a result.

    >>> totals, _ = theano.scan(lambda x, total: total + x, T.arange(1.0, 4.0), T.zeros(()))
    >>> totals.eval()
    array([1., 3., 6.])
    """
    with building_for(Purpose.STEP):
        stacks, _, updates = lower(
            fn,
            sequences,
            outputs_info,
            non_sequences,
            n_steps,
            truncate_gradient,
            go_backwards,
            mode,
            strict,
        )
    return (stacks if return_list else unpacked(stacks)), updates


def unpacked(outputs: list[Variable]) -> Any:
    """Several outputs are given as a list, one as itself, and none as None."""
    return outputs if len(outputs) > 1 else outputs[0] if outputs else None


class Lowered(NamedTuple):
    """The results of a loop, in terms of the user's outputs."""

    stacks: list[Variable]
    last: dict[int, Variable]  # by position, the last value of each output that is fed back
    updates: Updates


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
) -> Lowered:
    """Build the loop behind `scan` and the folds."""
    shifted = [
        whole for given in as_list(sequences) for whole in sequence_taps(given, go_backwards)
    ]
    entries = {_entry_of(whole): whole for whole in shifted}
    sequence_of.update(entries)
    steps = number_of_steps(n_steps, shifted)
    recurrences = [taps and _Recurrence(*taps) for taps in map(state_taps, as_list(outputs_info))]
    past = [value for recurrence in recurrences if recurrence for value in recurrence.arguments]
    fixed = [v if v is None else as_variable(v) for v in as_list(non_sequences)]

    if config.compute_test_value != "off":  # the stand-ins show the values of the first step
        firsts = [pair for r in recurrences if r for pair in zip(r.lags, r.firsts, strict=True)]
        for inner, first in [*((entry, whole[0]) for entry, whole in entries.items()), *firsts]:
            inner.tag = identity(first).tag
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
    latest: dict[int, int] = {}  # for an output's position, that of the state with its last value
    for position, recurrence in enumerate(recurrences):
        if recurrence:
            outputs[position] = recurrence.conformed(outputs[position], position)
            latest[position] = len(states)
            states += recurrence.states(outputs[position])

    tests = [] if stop is None else [stop]
    outside = {v for v in fixed if v is not None and not isinstance(v, SharedVariable)}
    computed = [*outputs, *tests, *(state.new for state in states)]
    _add_default_updates(updates, computed, outside)
    if strict:
        _check_strict([*computed, *updates.values()], outside, {*fixed, *updates})

    # Inside the loop, an updated shared variable is one more state.
    inner_shared = {shared: free_copy(shared) for shared in updates}
    body = substitute([*computed, *updates.values()], {v: v for v in outside} | inner_shared)
    varying = {*entries, *(state.inner for state in states), *inner_shared.values()}
    read = set(ancestors(body, stop=outside))
    body, invariants = cut_out(body, in_the_loop(varying, body, outside, built))

    # A non-sequence that the step ignores is still an operand, and so no unused input.
    invariants |= {v: free_copy(v) for v in fixed if v in outside and v not in read}
    operands = {inner: outer for outer, inner in invariants.items()}
    mode, forms = None if mode is None else get_mode(mode), []
    if mode is None or mode.includes("stabilize"):
        body = with_logs_outside(body, entries, operands)
        forms = [squashed_form(row) for row in body[: len(outputs)]]

    new_values = body[len(outputs) + len(tests) :]
    inners = [*((s.inner, s.first) for s in states), *((v, s) for s, v in inner_shared.items())]
    last, stacks = build_loop(
        steps,
        entries,
        [State(inner, new, first) for (inner, first), new in zip(inners, new_values, strict=True)],
        operands,
        body[: len(outputs)],
        body[len(outputs)] if tests else None,
        int(truncate_gradient),
        mode,
        forms,
    )

    final = Updates(zip(updates, last[len(states) :], strict=True))
    for shared in updates:
        # A default update that reads the step's arguments could not run outside the loop.
        default = vars(shared).get("default_update")
        if isinstance(default, Variable) and not varying.isdisjoint(ancestors([default])):
            shared.default_update = final[shared]
    return Lowered(stacks, {position: last[k] for position, k in latest.items()}, final)


class _Recurrence:
    """An output that is fed back. `lags[k]` is its value from k + 1 steps ago."""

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

    def conformed(self, new: Variable, position: int) -> Variable:
        first = self.firsts[0]
        if new.ndim != first.ndim or np.result_type(new.dtype, first.dtype) != first.dtype:
            raise ValueError(
                f"Output {position} of the step is {new.type}, but its first value in outputs_info "
                f"is {first.type}. Give the first value the output's dtype and number of axes."
            )
        return patternbroadcast(cast(new, first.dtype), first.broadcastable)

    def states(self, new: Variable) -> list[State]:
        values = [new, *self.lags[:-1]]
        return [
            State(inner, fill(inner, value), first)  # fill checks that the shape stays the same
            for inner, value, first in zip(self.lags, values, self.firsts, strict=True)
        ]


def _entry_of(sequence: Variable) -> Variable:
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
    """A shared variable with a default update, such as a random state, advances at each step."""
    while True:
        found = [
            v
            for v in ancestors([*computed, *updates.values()], stop=outside)
            if isinstance(v, SharedVariable)
            and vars(v).get("default_update") is not None
            and v not in updates
        ]
        if not found:
            return
        drawn = next_states(topological_order([*computed, *updates.values()], stop=outside))
        for v in found:
            updates[v] = stand_in(drawn.get(v, v.default_update), v, "default update of")


def _check_strict(body: list[Variable], outside: set[Variable], passed: set[Any]) -> None:
    read = ancestors(body, stop=outside)
    if hidden := [v for v in read if isinstance(v, SharedVariable) and v not in passed]:
        raise MissingInputError(f"With strict=True, {hidden} must be among the non_sequences.")


def in_the_loop(
    varying: set[Variable], body: list[Variable], outside: set[Variable], built: set[Apply]
) -> set[Variable]:
    """What belongs to the body. The rest is computed once, before the loop.

    As in Theano, a step reaches back as far as the non-sequences, which are `outside`. So a
    `grad_clip` on the way clips at each step, even if it was applied before `scan` was called.
    """
    rejectable = built & _in_branches(body)
    inside = set(varying)
    for node in topological_order(body, stop=outside):
        stays = (
            traits(node.op).has_effects or node in rejectable or not inside.isdisjoint(node.inputs)
        )
        if stays or not all(map(_has_linear_gradient, ops_within(node.op))):
            inside.update(node.outputs)
    return inside


def _has_linear_gradient(op: Op) -> bool:
    """Whether the adjoints of all the steps may be added up first, and passed back as one.

    Clipping a sum is not clipping its terms, and a rule that the user wrote may do anything.
    """
    is_known = CATALOG.get(op.name) in (op, type(op)) or isinstance(op, Scan)
    return is_known and not isinstance(op, GradClip)


def _in_branches(body: list[Variable]) -> set[Apply]:
    """The work that a step may reject. Outside the loop it could fail, or spoil a gradient."""
    nodes = topological_order(body)
    branches = [v for node in nodes if node.op is switch for v in node.inputs[1:]]
    masked = topological_order(
        branches, inputs_of=lambda n: n.inputs if traits(n.op).is_elementwise else ()
    )
    lazy = set(nodes) - always_run(nodes, body) if has_ifelse(body) else set()
    return lazy | {node for node in masked if traits(node.op).is_elementwise}
