"""The backward pass of the full library: the walk of `graph/gradient.py`, with a more careful step.

The step differs from the plain one, `apply_rule`, in four ways:

    masks.py        the entries that `switch` rejects add nothing to the gradient
    shares.py       neither does the branch that `ifelse` rejects
    shortcuts.py    an unstable formula is differentiated in its stable form
    this file       only the adjoints that are asked for are built, and each step is recorded

A formula is *unstable* if rounding can make it infinite or NaN, as in log(sigmoid(z)) for
z = -1000. Its *stable form*, here -softplus(-z), is equal in mathematics and safe in floats.
Differentiating that form instead is called taking a *shortcut*.

During the walk, an adjoint is kept as a list of shares, so the `+` of the walk joins two lists. An
empty list says that the cost depends on the variable, but with a gradient of zero.
"""

import copy
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextvars import ContextVar
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from minitheano.autodiff.masks import passed_back
from minitheano.autodiff.shares import Share, When, both_branches, either, total, total_when
from minitheano.autodiff.shortcuts import Shortcut, find_shortcut
from minitheano.compiler.branches import check_nesting
from minitheano.compiler.names import suggestions
from minitheano.compiler.process import collector_paused
from minitheano.compiler.rewrites.guards import failing_over, guard
from minitheano.control.branches import IfElse, Unchanged
from minitheano.graph.gradient import backpropagate
from minitheano.graph.node import Apply
from minitheano.graph.traverse import ancestors, topological_order
from minitheano.graph.variables import Variable
from minitheano.messages.origin import holding, inheriting
from minitheano.ops.elementwise.identities import DisconnectedGrad
from minitheano.ops.shapes.filling import zeros_like
from minitheano.ops.traits import traits, value_inputs

Shares: TypeAlias = dict[Variable, list[Share]]
Passed: TypeAlias = Iterator[tuple[Variable, Share]]

_stabilizing: ContextVar[bool] = ContextVar("stabilizing", default=True)


class Step(NamedTuple):
    """A record that `node`, whose outputs had these `adjoints`, gave `operand` a `share`."""

    node: Apply
    adjoints: Sequence[Share | None]
    operand: Variable
    passed: Share

    @property
    def received(self) -> dict[Variable, Variable]:
        """The adjoint of each output of the node, leaving out the outputs that have none."""
        pairs = zip(self.node.outputs, self.adjoints, strict=True)
        return {output: adjoint.value for output, adjoint in pairs if adjoint}

    @property
    def share(self) -> Variable:
        """The share as one expression, which is zero if its branch is not taken."""
        value, _, when = self.passed
        if when is None:
            return value
        return IfElse()(when.holds, value, zeros_like(self.operand, value.dtype))


class BackwardPass:
    """The adjoints of the variables `wrt`, given those of the `seeds`.

    A *seed* is a variable at which the walk starts, such as the cost with its adjoint of 1.
    Nothing flows back through `constants`.

    If `guarded` is true, an unstable formula is differentiated twice: as the user wrote it, and in
    its stable form. A *guard* chooses between the two when the graph is compiled, because by then
    `function(givens=...)` may have replaced a part of the formula. See `shortcuts.py`.

    `stabilize` says whether to take shortcuts at all. The backward pass through a loop's body
    leaves it at None, and so inherits it from the backward pass around the loop.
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
        self._branches = cache(both_branches)  # so that ifelses on one test share their conditions

        check_nesting(list(seeds))
        forward = topological_order(seeds, stop=constants)
        self._graph = variables_of(forward)
        # With p = sigmoid(z), the gradient of log(p) by p itself must reach p. So no shortcut may
        # jump over a variable that the caller has named. That goes for the shortcuts inside earlier
        # gradients too: their guards must *fail*, which means that they choose the written form.
        # `_failing` maps the variables of such a gradient to copies in which the guards do fail.
        self._named = {*seeds, *wrt, *constants}
        self._failing = failing_over(forward, self._named)
        self._active = set(wrt)  # a variable is *active* if it depends on `wrt`
        self._activate(forward)

        with holding(_stabilizing, self.stabilize), collector_paused():
            start = {variable: [Share(seed)] for variable, seed in seeds.items()}
            self._shares: Shares = backpropagate(start, self._step_back, stop=constants)

    def adjoint(self, variable: Variable) -> Share | None:
        """The sum of the shares that `variable` has received. None stands for zero."""
        return _summed(variable, self._shares, None)

    def reaches(self, variable: Variable) -> bool:
        """Whether the seeds depend on `variable`, even if with a gradient of zero."""
        return variable in self._shares

    def _activate(self, nodes: list[Apply]) -> None:
        for node in nodes:
            if self._sources(node):
                self._active.update(v for v in node.outputs if v not in self.constants)

    def _sources(self, node: Apply) -> list[Variable]:
        """The inputs to which a gradient can flow back from `node`. Only active ones need it."""
        if isinstance(node.op, DisconnectedGrad | Unchanged):
            return []
        return [v for v in value_inputs(node) if v in self._active]

    def _step_back(self, node: Apply, shares: Shares) -> list[tuple[Variable, list[Share]]]:
        """What `backpropagate` calls for each node: the new shares of the node's inputs."""
        reached = [v for v in node.outputs if v in shares and v not in self.constants]
        if not reached or not (sources := self._sources(node)):
            return []
        behind = set(traits(node.op).inputs_behind(node, reached))
        sources = [v for v in sources if v in behind]
        given: list[tuple[Variable, list[Share]]] = [(source, []) for source in sources]

        # A loop may have one output read in one branch of an ifelse, and another in the other.
        # So a node takes one step back for each condition under which its outputs are used.
        used_when: dict[When | None, list[Variable]] = defaultdict(list)
        for output in reached:
            # An integer result is a step function of its inputs, so it passes no slope back.
            if shares[output] and any(v.type.is_float for v in node.outputs):
                used_when[either(share.when for share in shares[output])].append(output)
        with inheriting(node.origin._replace(backward=True)):
            for when, outputs in used_when.items() if sources else ():
                adjoints = [
                    _summed(v, shares, when) if v in outputs else None for v in node.outputs
                ]
                for operand, share in self._pass_back(node, adjoints, sources):
                    self.steps.append(Step(node, adjoints, operand, share))
                    given.append((operand, [share]))
        # The caller has given the whole adjoint of a seed, so it takes no further shares.
        return [(operand, parts) for operand, parts in given if operand not in self.seeds]

    def _pass_back(self, node: Apply, adjoints: list[Any], sources: list[Variable]) -> Passed:
        """The share of each of the `sources`, by a shortcut or else by the op's rule."""
        if not self._failing.keys().isdisjoint(node.inputs):
            # This node is part of an earlier gradient, which jumped over a variable that is now
            # asked about. Apply its rule to a copy that reads the written form instead, and hand
            # the shares to the operands of the original.
            written = copy.copy(node)
            written.inputs = tuple(self._failing.get(v, v) for v in node.inputs)
            written.outputs = tuple(self._failing.get(v, v) for v in node.outputs)
            own = dict(zip(written.inputs, node.inputs, strict=True))
            wanted = [v for v in own if own[v] in sources]
            return ((own[v], share) for v, share in self._by_rule(written, adjoints, wanted))
        if shortcut := self._shortcut_from(node):
            return self._by_shortcut(node, shortcut, adjoints[0])
        return self._by_rule(node, adjoints, sources)

    def _by_rule(self, node: Apply, adjoints: list[Any], sources: list[Variable]) -> Passed:
        """Apply the op's rule.

        An `ifelse` is special: each branch gets the whole adjoint, marked with the branch's
        condition.
        """
        if not isinstance(node.op, IfElse):
            return passed_back(node, adjoints, sources)
        (adjoint,), (test, *branches) = adjoints, node.inputs
        pairs = zip(branches, self._branches(test, adjoint.when), strict=True)
        return ((v, adjoint._replace(when=when)) for v, when in pairs if v in sources)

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
            yield from stable.items()
            return
        written = self._through(node.output, adjoint, shortcut.ends)
        # Some rules, such as that of division, read the node's own result. If `givens` replaced
        # the result, only the written share would change. So the guard must watch it too.
        known: Any = {node.output, adjoint.value, adjoint.live, *shortcut.jumped, *shortcut.ends}
        read = ancestors([share.value for share in written.values()], stop=known)
        condition = guard([*shortcut.jumped, *(v for v in node.outputs if v in read)])
        conditions = self._branches(condition, adjoint.when)
        for shares, when in zip([stable, written], conditions, strict=True):
            for end, share in shares.items():
                share = share._replace(when=when)
                # If `end` comes from a loop, choose between the two forms' shares here.
                # Otherwise the loop would run backwards twice, once for each form.
                if end.owner and len(end.owner.outputs) > 1:
                    share = total_when(end, [share], adjoint.when)
                yield end, share

    def _through(
        self, form: Variable, adjoint: Share, ends: set[Variable]
    ) -> dict[Variable, Share]:
        """Walk back from one form of a formula to its `ends`, and give the share of each end.

        The *ends* are the variables that the formula starts from, such as the z of log(sigmoid(z)).
        """
        shares = backpropagate({form: [adjoint]}, self._step_as_written, stop=ends)
        return {end: total(parts) for end, parts in shares.items() if end in ends}

    def _step_as_written(self, node: Apply, shares: Shares) -> list[tuple[Variable, list[Share]]]:
        """One step of the walk in `_through`. It takes no shortcut and keeps no record."""
        adjoints = [total(shares[v]) if v in shares else None for v in node.outputs]
        wanted = self._sources(node)
        if not (any(adjoints) and wanted and any(v.type.is_float for v in node.outputs)):
            return []
        return [(operand, [share]) for operand, share in passed_back(node, adjoints, wanted)]


def jumped_over(seeds: Collection[Variable], constants: Collection[Variable]) -> set[Variable]:
    """The variables that a shortcut jumps over, or would if they were not asked about."""
    forward = topological_order(seeds, stop=constants)
    graph, opaque = variables_of(forward), {*seeds, *constants}
    jumped = {node.inputs[0] for node in forward if isinstance(node.op, Unchanged)}
    for node in forward:
        if shortcut := find_shortcut(node, graph, opaque):
            jumped.update(shortcut.jumped)
    return jumped


def _summed(variable: Variable, shares: Shares, known: When | None) -> Share | None:
    """The adjoint of `variable`, for use in code that runs only if the condition `known` holds.

    The sum is stored in `shares`, in place of its terms, so that it is built only once.
    """
    if not shares.get(variable):
        return None
    adjoint = total_when(variable, shares[variable], known)
    shares[variable] = [adjoint]
    if variable.name and adjoint.value.origin.backward:
        suggestions[adjoint.value] = f"d_{variable.name}"
    return adjoint


def variables_of(nodes: list[Apply]) -> set[Variable]:
    return {variable for node in nodes for variable in node.inputs + node.outputs}
