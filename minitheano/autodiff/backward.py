"""The backward pass of the full library: the walk of `graph/gradient.py`, with a more careful step.

The step differs from the plain one in four ways, each with a file of its own:

    masks.py                       what `switch` rejects adds nothing to the gradient
    control/branches/gradient.py   neither does the branch that `ifelse` rejects
    shortcuts.py                   an unstable formula is differentiated in its stable form
    here                           only the adjoints that are asked for are built, and recorded

For the walk, the adjoint of a variable is a list of shares, which `+` joins. An empty list says
that the cost depends on the variable, but with a gradient of zero.
"""

import copy
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextvars import ContextVar
from typing import NamedTuple, TypeAlias

from minitheano.autodiff.masks import Share, passed_back, total
from minitheano.autodiff.shortcuts import Shortcut, find_shortcut
from minitheano.compiler.collector import collector_paused
from minitheano.compiler.names import suggestions
from minitheano.compiler.rewrites.guards import failing_over, guard
from minitheano.control.branches.code import check_nesting
from minitheano.control.branches.gradient import Branches, When, either, total_when
from minitheano.control.branches.op import IfElse, Unchanged
from minitheano.graph.gradient import backpropagate
from minitheano.graph.node import Apply
from minitheano.graph.traverse import ancestors, topological_order
from minitheano.graph.variables import Variable
from minitheano.messages.origin import inheriting
from minitheano.ops.elementwise.identities import DisconnectedGrad
from minitheano.ops.shapes.filling import zeros_like
from minitheano.ops.traits import traits, value_inputs

Shares: TypeAlias = dict[Variable, list[Share]]
Passed: TypeAlias = Iterator[tuple[Variable, Share]]

_stabilizing: ContextVar[bool] = ContextVar("stabilizing", default=True)


class Step(NamedTuple):
    """A record of one move of the walk: from its `adjoints`, `node` gave `operand` a `share`."""

    node: Apply
    adjoints: Sequence[Share | None]
    operand: Variable
    passed: Share

    @property
    def share(self) -> Variable:
        """The share as it counts: zero, in a branch that is not taken."""
        value, _, when = self.passed
        if when is None:
            return value
        return IfElse()(when.holds, value, zeros_like(self.operand, value.dtype))


class BackwardPass:
    """The adjoints of the variables `wrt`, given those of the `seeds`.

    A *seed* is a variable at which the walk starts, such as the cost with its adjoint of 1.
    Nothing flows back through `constants`.

    A `guarded` pass differentiates an unstable formula both as the user wrote it and in its stable
    form, because variables may yet be replaced: see `shortcuts.py`. With `stabilize=None`, the
    pass through a loop's body takes that setting from the pass around the loop.
    """

    def __init__(
        self,
        seeds: dict[Variable, Variable],
        wrt: Sequence[Variable],
        constants: Collection[Variable] = (),
        stabilize: bool | None = None,
        guarded: bool = False,
    ) -> None:
        self.seeds, self.constants, self.guarded = seeds, constants, guarded
        self.stabilize = _stabilizing.get() if stabilize is None else stabilize
        self.shortcuts: dict[Apply, Shortcut] = {}
        self.steps: list[Step] = []  # for `explain` and `draw` to show
        self._branches = Branches()

        check_nesting(list(seeds))
        forward = topological_order(seeds, stop=constants)
        self._graph = _variables_of(forward)
        # The gradient of log(p) by p itself must reach p, although p is sigmoid(z). So no shortcut,
        # of this pass or of an earlier one, may jump over a variable that the caller has named.
        self._named = {*seeds, *wrt, *constants}
        self._failing = failing_over(forward, self._named)
        self._active = set(wrt)  # only a variable that depends on `wrt` needs an adjoint
        self._activate(forward)

        token = _stabilizing.set(self.stabilize)
        try:
            with collector_paused():
                start = {variable: [Share(seed)] for variable, seed in seeds.items()}
                self._shares: Shares = backpropagate(start, self._step_back, stop=constants)
        finally:
            _stabilizing.reset(token)

    def adjoint(self, variable: Variable) -> Share | None:
        """The sum of the shares that `variable` has received. None stands for zero."""
        return _summed(variable, self._shares, None)

    def reaches(self, variable: Variable) -> bool:
        """Whether the seeds depend on `variable`, even if with a gradient of zero."""
        return variable in self._shares

    def _activate(self, nodes: list[Apply]) -> None:
        """Mark as *active* the outputs of `nodes` that depend on `wrt`."""
        for node in nodes:
            if not self._active.isdisjoint(_sources(node)):
                self._active.update(v for v in node.outputs if v not in self.constants)

    def _step_back(self, node: Apply, shares: Shares) -> list[tuple[Variable, list[Share]]]:
        reached = [v for v in node.outputs if v in shares and v not in self.constants]
        if not reached or self._active.isdisjoint(_sources(node)):
            return []
        behind = set(traits(node.op).inputs_behind(node, reached))
        sources = [v for v in _sources(node) if v in self._active and v in behind]
        given: list[tuple[Variable, list[Share]]] = [(source, []) for source in sources]

        # A loop may have one output read in one branch of an ifelse, and another in the other.
        # So a node takes one step back for each condition under which its outputs are used.
        used_when: dict[When | None, list[Variable]] = defaultdict(list)
        for output in reached:
            # An integer result is a step function of its inputs: flat, wherever it has a slope.
            if shares[output] and any(v.type.is_float for v in node.outputs):
                used_when[either(share.when for share in shares[output])].append(output)
        with inheriting(node.origin._replace(backward=True)):
            for when, outputs in used_when.items() if sources else ():
                adjoints = [
                    _summed(v, shares, when) if v in outputs else None for v in node.outputs
                ]
                for operand, share in self._pass_back(node, adjoints, sources, when):
                    self.steps.append(Step(node, adjoints, operand, share))
                    given.append((operand, [share]))
        # The adjoint of a seed is given outright, so it takes no further shares.
        return [(operand, parts) for operand, parts in given if operand not in self.seeds]

    def _pass_back(
        self, node: Apply, adjoints: list[Share | None], sources: list[Variable], when: When | None
    ) -> Passed:
        if any(operand in self._failing for operand in node.inputs):
            # This node is part of an earlier gradient, which jumped over a variable that is now
            # asked about. Apply its rule to a copy that reads the written form instead, and hand
            # the shares to the operands of the original.
            written = copy.copy(node)
            written.inputs = tuple(self._failing.get(v, v) for v in node.inputs)
            written.outputs = tuple(self._failing.get(v, v) for v in node.outputs)
            own = dict(zip(written.inputs, node.inputs, strict=True))
            wanted = [v for v in written.inputs if own[v] in sources]
            for operand, share in self._by_rule(written, adjoints, wanted, when):
                yield own[operand], share
        elif shortcut := self._shortcut_from(node):
            assert adjoints[0] is not None
            yield from self._by_shortcut(node, shortcut, adjoints[0])
        else:
            yield from self._by_rule(node, adjoints, sources, when)

    def _by_rule(
        self, node: Apply, adjoints: list[Share | None], sources: list[Variable], when: When | None
    ) -> Passed:
        if isinstance(node.op, IfElse):
            assert adjoints[0] is not None
            conditions = self._branches.of(node.inputs[0], when)
            for branch, taken in zip(node.inputs[1:], conditions, strict=True):
                if branch in sources:
                    yield branch, adjoints[0]._replace(when=taken)
            return
        for operand, share in passed_back(node, adjoints, [v in sources for v in node.inputs]):
            yield operand, share._replace(when=when)

    def _shortcut_from(self, node: Apply) -> Shortcut | None:
        if self.stabilize and node not in self.shortcuts:
            with inheriting(node.origin):
                if shortcut := find_shortcut(node, self._graph, self._named):
                    self.shortcuts[node] = shortcut
                    self._activate(topological_order([shortcut.stable], stop=self._graph))
        return self.shortcuts.get(node)

    def _by_shortcut(self, node: Apply, shortcut: Shortcut, adjoint: Share) -> Passed:
        """Step back over a whole formula at once: for log(sigmoid(z)), straight to z.

        If `guarded`, the shares are those that ifelse(guard, stable, written) would give.
        """
        stable = self._through(shortcut.stable, adjoint, shortcut.ends)
        if not self.guarded:
            yield from ((end, share._replace(when=adjoint.when)) for end, share in stable.items())
            return
        written = self._through(node.output, adjoint, shortcut.ends)
        # A rule such as that of division reads its own result, which the stable form does not.
        # Replacing that result would change the written share, so the guard watches it too.
        known = {node.output, adjoint.value, *shortcut.jumped, *shortcut.ends}
        known.update([] if adjoint.live is None else [adjoint.live])
        read = ancestors([share.value for share in written.values()], stop=known)
        condition = guard([*shortcut.jumped, *(v for v in node.outputs if v in read)])
        conditions = self._branches.of(condition, adjoint.when)
        for shares, when in zip([stable, written], conditions, strict=True):
            for end, share in shares.items():
                share = share._replace(when=when)
                # Choose between the forms here, or a loop would run backwards once for each.
                if end.owner and len(end.owner.outputs) > 1:
                    share = total_when(end, [share], adjoint.when)
                yield end, share

    def _through(
        self, form: Variable, adjoint: Share, ends: set[Variable]
    ) -> dict[Variable, Share]:
        """A small walk of its own, from one form of a formula back to its `ends`."""
        shares = backpropagate({form: [adjoint]}, self._step_as_written, stop=ends)
        return {end: total(parts) for end, parts in shares.items() if end in ends}

    def _step_as_written(self, node: Apply, shares: Shares) -> list[tuple[Variable, list[Share]]]:
        adjoints = [total(shares[v]) if v in shares else None for v in node.outputs]
        wanted = [v in self._active and v in _sources(node) for v in node.inputs]
        if not any(adjoints) or not any(wanted) or not any(v.type.is_float for v in node.outputs):
            return []
        return [(operand, [share]) for operand, share in passed_back(node, adjoints, wanted)]


def jumped_over(seeds: Collection[Variable], constants: Collection[Variable]) -> set[Variable]:
    """The variables that a shortcut jumps over, or would if they were not asked about."""
    forward = topological_order(seeds, stop=constants)
    graph, opaque = _variables_of(forward), {*seeds, *constants}
    jumped = {node.inputs[0] for node in forward if isinstance(node.op, Unchanged)}
    for node in forward:
        if shortcut := find_shortcut(node, graph, opaque):
            jumped.update(shortcut.jumped)
    return jumped


def _summed(variable: Variable, shares: Shares, known: When | None) -> Share | None:
    """The adjoint of `variable`, wherever `known` holds. It is kept, so as to be built once."""
    if not shares.get(variable):
        return None
    shares[variable] = [total_when(variable, shares[variable], known)]
    if variable.name and shares[variable][0].value.origin.backward:
        suggestions[shares[variable][0].value] = f"d_{variable.name}"
    return shares[variable][0]


def _variables_of(nodes: list[Apply]) -> set[Variable]:
    return {variable for node in nodes for variable in (*node.inputs, *node.outputs)}


def _sources(node: Apply) -> Sequence[Variable]:
    """The inputs to which a gradient can flow back from `node`."""
    return () if isinstance(node.op, DisconnectedGrad | Unchanged) else value_inputs(node)
