"""The passes through a graph as a list of moves, with their numbers, for `explain` and `draw`.

The backward moves are those that `BackwardPass` recorded, and `board.py` only writes them down:
there is no derivative rule in this package.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from minitheano.autodiff.backward import BackwardPass
from minitheano.autodiff.grad import grad, target_groups
from minitheano.graph.gradient import adjoint_dtype, first_adjoint
from minitheano.graph.node import Apply
from minitheano.graph.traverse import ancestors
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.messages.errors import DisconnectedInputError
from minitheano.messages.purpose import Purpose, building_for
from minitheano.ops.shapes.filling import zeros_like
from minitheano.study.names import Names
from minitheano.study.subject import TooLargeError
from minitheano.study.tangents import carried_forward, seeds_for
from minitheano.study.unroll import Unrolled
from minitheano.study.values import checked_inputs, not_computed, values_of

FEW_STEPS = 8  # a longer loop stays whole, unless it is asked for
MOST_OPERATIONS = 1_000  # Graphviz can take many minutes over more


@dataclass(frozen=True, kw_only=True)
class Move:
    """A forward move computes `variable`, and a tangent move its rate of change.

    A shortcut gives the stable form that is differentiated in its place. A backward move gives
    `variable` a share of its adjoint, by the rule of `node`.
    """

    kind: Literal["forward", "tangent", "shortcut", "backward"]
    variable: Variable
    expression: Variable  # the part of the real graph that the move computes
    node: Apply | None = None
    rule: str = ""
    is_stable: bool = False  # whether it goes through a stable form
    is_taken: bool = True  # False in a branch that ifelse rejects, which is not computed
    adds: bool = False
    sweep: int = 0  # which backward pass it is part of, where `grad` takes several
    adjoints: Mapping[Variable, Variable] = field(default_factory=dict)  # of the node's outputs
    share: Array | None = None  # the value of `expression`, if that has been computed
    value: Array | None = None  # the same, but for a backward move the sum of the shares so far


class Trace:
    """The moves that compute `outputs` and, with `wrt`, their derivatives.

    For a graph inside an op, `outer` has the names of the graph around it.
    """

    @building_for(Purpose.OWN)
    def __init__(
        self,
        outputs: Sequence[Variable],
        wrt: Sequence[Any] | None = None,
        values: Mapping[Variable, Any] | None = None,
        stabilize: bool = True,
        mode: str = "reverse",
        direction: Mapping[Variable, Any] | None = None,
        unroll: bool | None = None,
        outer: Names | None = None,
        for_picture: bool = False,
    ) -> None:
        _check_arguments(outputs, wrt, mode, direction)
        self.stabilize, self.is_forward = stabilize, mode == "forward"
        self.inputs = None if values is None else checked_inputs(outputs, values)
        self.graph = self._unrolled(outputs, wrt or (), unroll)
        self.outputs, self.wrt, self.nodes = self.graph.outputs, self.graph.wrt, self.graph.nodes
        self.variables = ancestors(self.outputs)
        self.names = Names(self.variables, outer)
        if for_picture:  # where each input has a box of its own to show its name in
            self.names.number_namesakes(self.variables)
        self.groups: list[list[Variable]] = []  # the targets of each backward pass
        self.ends: set[Variable] = set()  # the variables at which stable forms begin
        self.seeds: dict[Variable, Variable] = {}  # the tangents that forward mode starts from
        self.tangents: dict[Variable, Variable] = {}
        self.values: dict[Variable, Array] = {}

        used = set(self.variables)  # an op may have outputs that nothing uses
        self.moves = [
            Move(kind="forward", variable=v, expression=v, node=node)
            for node in self.nodes
            for v in node.outputs
            if v in used
        ]
        self._name_results(is_cost=wrt is not None and not self.is_forward)
        if wrt is not None and self.is_forward:
            given = direction and {self.wrt[list(wrt).index(v)]: d for v, d in direction.items()}
            self.seeds = dict(zip(self.wrt, seeds_for(self.wrt, given), strict=True))
            self._add_tangents(is_one_scalar=direction is None and self.wrt[0].ndim == 0)
        elif wrt is not None:
            seeds = {self.outputs[0]: first_adjoint(self.outputs[0])}
            self.groups = target_groups(seeds, self.wrt, self.graph.cut)
            for sweep, group in enumerate(self.groups):
                self.moves += self._backward(seeds, group, sweep)
        if self.inputs is not None:
            self._add_values(self.inputs)

    def name_of(self, variable: Variable) -> str:
        """The name of a variable of the user's graph, which unrolling may have copied."""
        return self.names[self.graph.new.get(variable, variable)]

    def _unrolled(
        self, outputs: Sequence[Variable], wrt: Sequence[Variable], unroll: bool | None
    ) -> Unrolled:
        if unroll and self.inputs is None:
            raise ValueError("unroll=True needs values, which tell how many steps a loop takes.")
        if self.inputs is not None and unroll is not False:
            steps, truncates = math.inf if unroll else FEW_STEPS, bool(wrt) and not self.is_forward
            try:
                return Unrolled(
                    outputs, wrt, self.inputs, steps, MOST_OPERATIONS, self.stabilize, truncates
                )
            except TooLargeError:
                if unroll:
                    raise
        return Unrolled(outputs, wrt)

    def _name_results(self, is_cost: bool) -> None:
        """Number them in order, so that each has one name however many of them a view shows."""
        if is_cost and self.outputs[0].owner and not self.outputs[0].name:
            self.names[self.outputs[0]] = self.names.fresh("cost")
        for move in self.moves:
            self.names[move.variable]

    def _add_tangents(self, is_one_scalar: bool) -> None:
        # A tangent is a derivative by the scalar that moves, or else by the distance r moved.
        self.mover = self.names[self.wrt[0]] if is_one_scalar else self.names.fresh("r")
        moves: dict[Variable | None, list[Move]] = {None: []}
        moves |= {move.variable: [move] for move in self.moves}
        for v, expression, handle, stable, sources in carried_forward(
            self.nodes, self.seeds, self.stabilize
        ):
            self.tangents[v], node = handle, v.owner
            if node is None or v in moves:
                own = moves[v if node else None]
                if stable:
                    self.ends.update(sources)
                    own.append(_shortcut(v, stable, 0))
                rule = _rule(node, bool(stable)) if node else "seed"
                own.append(
                    Move(
                        kind="tangent",
                        variable=v,
                        expression=expression,
                        node=node,
                        rule=rule,
                        is_stable=bool(stable),
                    )
                )
        self.moves = [move for own in moves.values() for move in own]

    def _backward(
        self, seeds: dict[Variable, Variable], targets: list[Variable], sweep: int
    ) -> Iterator[Move]:
        # An adjoint arrives at a state that truncate_gradient cuts off, but goes no further.
        cut = self.graph.cut
        backward = BackwardPass(seeds, [*targets, *cut], cut, self.stabilize)
        ((cost, seed),) = seeds.items()
        yield Move(kind="backward", variable=cost, expression=seed, sweep=sweep)

        started, shown = {cost}, set()
        time = {node: position for position, node in enumerate(self.nodes)}
        for step in sorted(backward.steps, key=lambda step: -time[step.node]):
            node, shortcut = step.node, backward.shortcuts.get(step.node)
            if shortcut and node not in shown:
                shown.add(node)
                self.ends |= shortcut.ends
                yield _shortcut(node.output, shortcut.stable, sweep)
            pairs = zip(node.outputs, step.adjoints, strict=True)
            yield Move(
                kind="backward",
                variable=step.operand,
                expression=step.share,
                node=node,
                rule=_rule(node, bool(shortcut)) + "; cut off here" * (step.operand in cut),
                is_stable=bool(shortcut),
                adds=step.operand in started,
                sweep=sweep,
                adjoints={output: adjoint.value for output, adjoint in pairs if adjoint},
            )
            started.add(step.operand)
        for v in targets:
            if v not in started and v in self.variables:
                zeros = zeros_like(v, adjoint_dtype(v))
                yield Move(
                    kind="backward", variable=v, expression=zeros, rule="no share", sweep=sweep
                )

    def _add_values(self, inputs: Mapping[Variable, Array]) -> None:
        skipped = not_computed(self.outputs, inputs)
        taken = {}
        for position, move in enumerate(self.moves):
            if skipped.isdisjoint([move.variable, *(move.node.outputs if move.node else ())]):
                taken[position] = move
            else:
                self.moves[position] = replace(move, is_taken=False)
        wanted = [v for v in self.variables if v not in skipped]
        wanted += [move.expression for move in taken.values()]
        self.values = values_of(list(dict.fromkeys(wanted)), inputs, self.stabilize)
        totals: dict[tuple[int, Variable], Array] = {}
        for position, move in taken.items():
            share = value = self.values[move.expression]
            if move.kind == "backward":
                key = move.sweep, move.variable
                totals[key] = value = share + totals.get(key, 0)
            self.moves[position] = replace(move, share=share, value=value)


def _check_arguments(
    outputs: Sequence[Variable], wrt: Sequence[Any] | None, mode: str, direction: Any
) -> None:
    if mode not in ("reverse", "forward"):
        raise ValueError(f"mode is 'reverse' or 'forward', not {mode!r}.")
    if mode == "reverse":
        if direction is not None:
            raise ValueError("A direction is for mode='forward'.")
        if wrt is not None:  # `grad` has the objections to a bad cost or wrt
            grad(outputs[0] if outputs else None, wrt)
        return
    if not wrt:
        raise ValueError("Forward mode needs wrt, the variables to differentiate by.")
    seeds_for(wrt, direction)
    used = set(ancestors(outputs))
    if unused := [v for v in wrt if v not in used]:
        raise DisconnectedInputError(f"The outputs do not depend on {unused[0]}.")


def _shortcut(variable: Variable, stable: Variable, sweep: int) -> Move:
    node, rule = variable.owner, "stable form"
    return Move(
        kind="shortcut", variable=variable, expression=stable, node=node, rule=rule, sweep=sweep
    )


def _rule(node: Apply, is_stable: bool) -> str:
    return node.op.name + ", stable" * is_stable
