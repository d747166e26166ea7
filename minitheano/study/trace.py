"""The passes through a graph as a list of *moves*, with their numbers, for `explain` and `draw`.

A move computes one value, one share of an adjoint, or one *tangent*, which is the derivative that
forward mode carries beside a value. For cost = x * y the moves are:

    forward     cost is x * y
    backward    the adjoint of cost is 1
    backward    x gets the share y
    backward    y gets the share x

The backward moves are the steps that the engine's `BackwardPass` records, so they are exactly what
`grad` does. `board.py` then writes each move as a formula.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from minitheano.autodiff.backward import BackwardPass, variables_of
from minitheano.autodiff.grad import first_adjoints, grad, target_groups
from minitheano.autodiff.probing import values_of
from minitheano.autodiff.shortcuts import find_shortcut
from minitheano.compiler.mode import mode_for
from minitheano.compiler.rewrites.guards import settled
from minitheano.graph.gradient import adjoint_dtype
from minitheano.graph.node import Apply
from minitheano.graph.traverse import ancestors
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.messages.errors import DisconnectedInputError
from minitheano.messages.purpose import Purpose, building_for
from minitheano.ops.arguments import check_choice
from minitheano.ops.elementwise.identities import identity
from minitheano.ops.leaves.shared import shared
from minitheano.ops.shapes.filling import zeros_like
from minitheano.ops.shapes.reshaping import specify_shape
from minitheano.ops.traits import value_inputs
from minitheano.study.names import Names
from minitheano.study.subject import TooLargeError
from minitheano.study.tangents import seeds_for, tangents_of
from minitheano.study.unroll import Unrolled
from minitheano.study.values import checked_inputs, not_computed

FEW_STEPS = 8  # a loop of more steps is unrolled only on request
MOST_OPERATIONS = 1_000  # Graphviz can take many minutes over more


@dataclass
class Move:
    """One step of a pass. Its `kind` says what `expression` is to `variable`:

    "forward"   its value
    "tangent"   its tangent
    "shortcut"  a stable form of it, such as -softplus(-z) for log(sigmoid(z)), which is
                differentiated in its place
    "backward"  a share of its adjoint, by the rule of `node`
    """

    kind: Literal["forward", "tangent", "shortcut", "backward"]
    variable: Variable
    expression: Variable
    node: Apply | None = None
    rule: str = ""
    sweep: int = 0  # the number of its backward pass: `grad` sometimes takes several
    is_stable: bool = False  # whether the share comes from a stable form of `node`
    is_taken: bool = True  # False in a branch that ifelse rejects, which is not computed
    adds: bool = False  # whether `variable` has had a share before
    adjoints: Mapping[Variable, Variable] = field(default_factory=dict)  # of the node's outputs
    share: Array | None = None  # the value of `expression`, if that has been computed
    value: Array | None = None  # the same, but for a backward move the sum of the shares so far
    is_partial: bool = False  # whether a later move adds to that sum


class Trace:
    """The `moves` that compute `outputs` and, with `wrt`, their derivatives.

    Most arguments are those of `explain`. For a graph inside an op, such as a loop's body, `outer`
    has the names of the graph around it.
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
        upstream: Any = None,
    ) -> None:
        given = [] if upstream is None else [_as_adjoint(upstream)]
        _check_arguments(outputs, wrt, mode, direction, given)
        self.stabilize = stabilize
        self.is_forward = mode == "forward"
        self.inputs = None if values is None else checked_inputs([*outputs, *given], values)
        self.graph = graph = self._unrolled(outputs, wrt or (), unroll)
        self.outputs = graph.outputs
        self.nodes = graph.nodes
        self.variables = ancestors(graph.outputs)
        self.groups: list[list[Variable]] = []  # the targets of each backward pass
        # The variables that stable forms are computed from, as -softplus(-z) is from z.
        self.ends: set[Variable] = set()
        self.tangents: dict[Variable, Variable] = {}
        self.values: dict[Variable, Array] = {}
        self.mover = ""  # in forward mode, the name of what the tangents are derivatives by
        self.remarks: dict[Variable, str] = {}  # what a name in a variable's derivative stands for

        used = set(self.variables)  # an op may have outputs that nothing uses
        results = [v for node in graph.nodes for v in node.outputs if v in used]
        self.moves = [Move("forward", v, v, v.owner) for v in results]

        self.names = names = Names(self.variables, outer)
        if for_picture:  # where each input has a box, in which its own name is also shown
            names.number_namesakes(self.variables)
        is_backward = wrt is not None and not self.is_forward
        if is_backward:
            # With an upstream adjoint, the cost is outside the graph, and a new variable stands in.
            top = graph.outputs[0]
            self.cost = cost = top.type() if given else top
            if (given or cost.owner) and not cost.name:
                names[cost] = names.fresh("cost")
        for v in results:
            names[v]  # a lookup gives v its number, even if a picture then leaves v out

        if is_backward:
            known = {top: specify_shape(given[0], top.shape)} if given else {}
            self.seeds = seeds = first_adjoints(None if given else top, known)
            if given:
                self.remarks[top] = f"given ({names[cost]} lies further on)"
            self.groups = target_groups(seeds, graph.wrt, graph.cut)
            for sweep, group in enumerate(self.groups):
                self.moves += self._backward(seeds, group, sweep)
        elif wrt:
            self.seeds = seeds_for({v: graph.copy_of(v) for v in wrt}, direction)
            # A tangent reads dv/dx if only the scalar x moves, and else dv/dr, for a distance r.
            is_one_scalar = direction is None and wrt[0].ndim == 0
            self.mover = names[graph.wrt[0]] if is_one_scalar else names.fresh("r")
            if not is_one_scalar:
                self.remarks[graph.wrt[0]] = f"{self.mover} is the distance moved"
            self.moves += [move for move in self._forward_mode() if move.variable in used]
            # The seeds come first, and every other tangent comes right after its value.
            time = {v: position for position, v in enumerate(results)}
            self.moves.sort(key=lambda move: time.get(move.variable, -1))
        if self.inputs is not None:
            self._add_values(self.inputs)

    def _unrolled(
        self, outputs: Sequence[Variable], wrt: Sequence[Variable], unroll: bool | None
    ) -> Unrolled:
        """The graph to trace. By default its loops are written out only if they are small."""
        if self.inputs is not None and unroll is not False:
            steps = math.inf if unroll else FEW_STEPS
            truncates = bool(wrt) and not self.is_forward
            try:
                return Unrolled(
                    outputs, wrt, self.inputs, steps, MOST_OPERATIONS, self.stabilize, truncates
                )
            except TooLargeError:
                if unroll:
                    raise
        elif unroll:
            raise ValueError("unroll=True needs values, which tell how many steps a loop takes.")
        return Unrolled(outputs, wrt, {})

    def _forward_mode(self) -> Iterator[Move]:
        """A move for the tangent of each variable that depends on the seeds."""
        seeds, tangents, nodes = self.seeds, self.tangents, self.nodes
        # Later moves read a tangent through an identity, which the board prints as dv/dx.
        for v, seed in seeds.items():
            if not v.owner:
                tangents[v] = identity(seed)
                yield Move("tangent", v, seed, rule="seed")
        graph = variables_of(nodes)
        for node in nodes:
            outputs = [v for v in node.outputs if v.type.is_float]
            found, rule = {}, node.op.name
            if outputs and not tangents.keys().isdisjoint(value_inputs(node)):
                forms, operands = outputs, node.inputs
                if self.stabilize and (shortcut := find_shortcut(node, graph, seeds)):
                    forms = [shortcut.stable]
                    operands = tuple(v for v in ancestors(forms, stop=graph) if v in graph)
                    self.ends.update(operands)
                    rule += ", stable"
                    yield Move("shortcut", node.output, shortcut.stable, node, "stable form")
                found = tangents_of(outputs, forms, operands, tangents)
            for v in outputs:
                if v in seeds:  # it moves on its own, and also with whatever it is computed from
                    found[v] = found[v] + seeds[v] if v in found else seeds[v]
                if v in found:
                    tangents[v] = identity(found[v])
                    yield Move("tangent", v, found[v], node, rule)

    def _backward(
        self, seeds: dict[Variable, Variable], targets: list[Variable], sweep: int
    ) -> Iterator[Move]:
        """The moves of one backward pass, from the cost to the `targets`."""
        # With `scan(..., truncate_gradient=k)`, the backward pass goes through only the last k
        # steps of a loop. `cut` has the results of the earlier steps (see unroll.py). An adjoint
        # arrives at such a result, but goes no further.
        cut = self.graph.cut
        backward = BackwardPass(seeds, [*targets, *cut], cut, self.stabilize)
        ((cost, seed),) = seeds.items()
        yield Move("backward", cost, seed, sweep=sweep)

        have_shares, shown = {cost}, set()
        time = {node: position for position, node in enumerate(self.nodes)}
        for step in sorted(backward.steps, key=lambda step: -time[step.node]):
            node, operand = step.node, step.operand
            is_stable = bool(shortcut := backward.shortcuts.get(node))
            if shortcut and node not in shown:
                shown.add(node)
                self.ends |= shortcut.ends
                yield Move("shortcut", node.output, shortcut.stable, node, "stable form", sweep)
            rule = node.op.name + ", stable" * is_stable + "; cut off here" * (operand in cut)
            move = Move("backward", operand, step.share, node, rule, sweep, is_stable)
            move.adds = operand in have_shares
            move.adjoints = step.received
            have_shares.add(operand)
            yield move
        for v in targets:
            if v not in have_shares and v in self.variables:
                yield Move("backward", v, zeros_like(v, adjoint_dtype(v)), None, "no share", sweep)

    def _add_values(self, inputs: Mapping[Variable, Array]) -> None:
        """Compute every variable and every move, except in the branches that ifelse rejects."""
        skipped = not_computed(self.outputs, inputs)
        for move in self.moves:
            involved = [move.variable, *(move.node.outputs if move.node else ())]
            move.is_taken = skipped.isdisjoint(involved)
        taken = [move for move in self.moves if move.is_taken]
        wanted = [v for v in self.variables if v not in skipped]
        wanted += [move.expression for move in taken]
        self.values = values_of(wanted, inputs, mode_for(self.stabilize))
        latest: dict[tuple[int, Variable], Move] = {}  # the last share that each adjoint has had
        for move in taken:
            move.share = move.value = self.values[move.expression]
            if move.kind == "backward":
                key = move.sweep, move.variable
                if before := latest.get(key):
                    before.is_partial = True
                move.value = move.share + (before.value if before else 0)
                latest[key] = move


def _as_adjoint(upstream: Any) -> Variable:
    """The user's `upstream` as a variable. An array gets a name, by which the steps refer to it."""
    if isinstance(upstream, Variable):
        return settled([upstream])[0]
    return shared(upstream, "upstream")  # a constant would put its lengths into the formulas


def _check_arguments(
    outputs: Sequence[Variable],
    wrt: Sequence[Any] | None,
    mode: str,
    direction: Any,
    upstream: Sequence[Variable],
) -> None:
    if upstream and (wrt is None or mode != "reverse" or len(outputs) != 1):
        raise ValueError("An upstream adjoint is for the backward pass from one output to wrt.")
    if mode == "reverse":
        if direction is not None:
            raise ValueError("A direction is for mode='forward'.")
        if wrt is not None:  # `grad` raises its usual errors for a bad cost or wrt
            known = dict(zip(outputs, upstream, strict=False))
            grad(outputs[0] if outputs and not known else None, wrt, known_grads=known)
        return
    check_choice("mode", mode, ("reverse", "forward"))
    if not wrt:
        raise ValueError("Forward mode needs wrt, the variables to differentiate by.")
    used = ancestors(outputs)
    for variable in wrt:
        if not isinstance(variable, Variable) or not variable.type.is_float:
            raise TypeError(f"Forward mode moves symbolic floats, and {variable!r} is not one.")
        if variable not in used:
            raise DisconnectedInputError(f"The outputs do not depend on {variable}.")
