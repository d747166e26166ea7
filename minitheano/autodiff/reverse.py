"""Reverse-mode differentiation.

The *adjoint* of a variable is the derivative of the cost with respect to it. The cost's own
adjoint is 1. Walk the graph backwards: at each node the adjoint of the output is complete, the
op's rule splits it into one share per input, and a variable that is used several times adds
its shares up. That is the chain rule, and all there is to backpropagation.

Nothing is computed here. An adjoint is one more symbolic expression, built on the user's own
variables, which is why a gradient can be differentiated again.

The walk does three things so that no rule has to: it undoes broadcasting, it keeps a branch
that `switch` rejects out of the gradient, and it steps around unstable formulas.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from minitheano.autodiff.shares import Share, passed_back, total
from minitheano.graph.node import Apply
from minitheano.graph.origin import inheriting
from minitheano.graph.traverse import topological_order
from minitheano.graph.variables import Variable
from minitheano.ops.identities import DisconnectedGrad, identity
from minitheano.rewrite.match import Matcher
from minitheano.rewrite.stability import stable_form


class Step(NamedTuple):
    """A record of one move of the walk: from its `adjoints`, `node` gave `operand` a `share`."""

    node: Apply
    adjoints: Sequence[Share | None]
    operand: Variable
    share: Variable


class BackwardPass:
    """The adjoints of the variables `wrt`, given those of the `seeds`.

    Nothing flows back through `constants`.
    """

    def __init__(
        self,
        seeds: dict[Variable, Variable],
        wrt: Sequence[Variable],
        constants: Collection[Variable] = (),
        stabilize: bool = True,
    ) -> None:
        self.seeds = seeds
        self.constants = constants
        # A stable shortcut must not jump over a variable that the caller has named.
        self.match = Matcher(opaque={*seeds, *wrt, *constants}) if stabilize else None
        self.shortcuts: dict[Apply, Apply] = {}
        self.shares: dict[Variable, list[Share]] = defaultdict(list)
        self.steps: list[Step] = []  # for `explain` and `draw` to show

        forward = topological_order(seeds, stop=constants, inputs_of=self._find_sources)
        self.active = self._depending_on(wrt, forward)
        for node in reversed(forward):
            with inheriting(node.origin._replace(backward=True)):
                self._step_back(node)

    def adjoint(self, variable: Variable) -> Share | None:
        """The sum of the shares that `variable` has received. None stands for zero."""
        if variable in self.seeds:
            return Share(self.seeds[variable])
        if not self.shares.get(variable):
            return None
        self.shares[variable] = [total(self.shares[variable])]
        return self.shares[variable][0]

    def reaches(self, variable: Variable) -> bool:
        """Whether the seeds depend on `variable`, even if with a gradient of zero."""
        return variable in self.seeds or variable in self.shares

    def _step_back(self, node: Apply) -> None:
        adjoints = [None if v in self.constants else self.adjoint(v) for v in node.outputs]
        step = self.shortcuts.get(node, node)
        reached = [v for v in node.outputs if self.reaches(v) and v not in self.constants]
        behind = step.op.inputs_behind(step, reached) if reached else ()
        sources = [v for v in _sources(step) if v in self.active and v in behind]
        for source in sources:
            self.shares.setdefault(source, [])

        # An integer result is a step function of its inputs: flat, wherever it has a slope.
        is_smooth = any(output.type.is_float for output in node.outputs)
        if sources and is_smooth and any(adjoints):
            wanted = [operand in sources for operand in step.inputs]
            for operand, share in passed_back(step, adjoints, wanted):
                self.shares[operand].append(share)
                self.steps.append(Step(node, adjoints, operand, share.value))

    def _find_sources(self, node: Apply) -> Sequence[Variable]:
        """Where the adjoint of `node` goes: to its inputs, or whole to its stable form."""
        with inheriting(node.origin):
            stable = stable_form(node, self.match) if self.match else None
            if stable is not None:
                self.shortcuts[node] = Apply(identity, [stable])
        return _sources(self.shortcuts.get(node, node))

    def _depending_on(self, wrt: Sequence[Variable], forward: list[Apply]) -> set[Variable]:
        """Only a variable that depends on `wrt` needs an adjoint."""
        active = set(wrt)
        for node in forward:
            if not active.isdisjoint(_sources(self.shortcuts.get(node, node))):
                active.update(v for v in node.outputs if v not in self.constants)
        return active


def _sources(node: Apply) -> Sequence[Variable]:
    return () if isinstance(node.op, DisconnectedGrad) else node.value_inputs
