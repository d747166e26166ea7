"""The backward pass of a graph with `ifelse`, which must run through one branch only.

Sending zeros into the other branch would not do: its backward pass would still be computed, and
could fail or turn them into NaN. So the whole adjoint goes into both branches, marked with the
condition under which it counts. Where such a share meets others it is wrapped in an `ifelse` of
its own, and so is computed only if it counts.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property, reduce

from minitheano.autodiff.reverse import BackwardPass, Step
from minitheano.autodiff.shares import Share, total
from minitheano.graph.collector import collector_paused
from minitheano.graph.node import Apply
from minitheano.graph.variables import Variable
from minitheano.ops.casting import cast
from minitheano.ops.conditional import IfElse, has_ifelse
from minitheano.ops.filling import fill, zeros_like
from minitheano.ops.logic import eq, neq, or_

_stabilizing: ContextVar[bool] = ContextVar("stabilizing", default=True)


def backward_pass(
    seeds: dict[Variable, Variable],
    wrt: Sequence[Variable],
    constants: Collection[Variable] = (),
    stabilize: bool | None = None,
) -> BackwardPass:
    """The pass that suits the graph. One for a loop's body stabilises if the outer one does."""
    token = _stabilizing.set(_stabilizing.get() if stabilize is None else stabilize)
    try:
        kind = BranchingPass if has_ifelse(seeds) else BackwardPass
        with collector_paused():
            return kind(seeds, wrt, constants, _stabilizing.get())
    finally:
        _stabilizing.reset(token)


@dataclass(eq=False, repr=False)
class When:
    """A condition: `test` is true, and so is the condition `within`. None stands for always."""

    test: Variable
    within: When | None = None
    key: tuple[Variable, bool] | None = None  # the ifelse's condition, and which way it went

    def outwards(self) -> list[When]:
        chain = [self]
        while (outer := chain[-1].within) is not None:
            chain.append(outer)
        return chain

    @cached_property
    def holds(self) -> Variable:
        """An inner test is computed only once the outer ones have passed."""
        result = cast(True, "bool")
        for when in self.outwards():
            result = IfElse()(when.test, result, cast(False, "bool"))
        return result


def _as_it_counts(step: Step, when: When | None) -> Step:
    """The record shows a share as zero in a branch that is not taken."""
    if when is None:
        return step
    zeros = zeros_like(step.operand, step.share.dtype)
    return step._replace(share=IfElse()(when.holds, step.share, zeros))


def _mask(share: Share) -> Variable:
    """Where a `switch` has not rejected the share, in the share's full shape."""
    return fill(share.value, True if share.live is None else share.live)


class BranchingPass(BackwardPass):
    @cached_property
    def conditions(self) -> dict[Variable, list[When | None]]:
        """For each variable, the condition of each of its shares."""
        return defaultdict(list)

    @cached_property
    def branches(self) -> dict[tuple[When | None, Variable, bool], When]:
        return {}

    stepping: Sequence[Variable] = ()  # the outputs whose adjoints are being passed back

    def adjoint(self, variable: Variable) -> Share | None:
        if not self.stepping:  # asked for from outside, so it must hold always
            self._settle(variable, None)
        elif variable not in self.stepping:
            return None
        adjoint = super().adjoint(variable)
        del self.conditions[variable][1:]
        return adjoint

    def _step_back(self, node: Apply) -> None:
        """With several outputs, it takes one step for each condition that they are used under."""
        used_when: dict[When | None, list[Variable]] = defaultdict(list)
        for output in node.outputs:
            when = self._either(self._conditions_of(output))
            self._settle(output, when)
            used_when[when].append(output)
        for when, outputs in used_when.items():
            self.stepping = outputs
            if isinstance(node.op, IfElse):
                self._step_into_branches(node, when)
            else:
                self._step_under(node, when)
        self.stepping = ()

    def _step_under(self, node: Apply, when: When | None) -> None:
        first = len(self.steps)
        super()._step_back(node)
        self.steps[first:] = [_as_it_counts(step, when) for step in self.steps[first:]]
        for source in self.shortcuts.get(node, node).inputs:
            new = len(self.shares.get(source, ())) - len(self.conditions[source])
            self.conditions[source] += [when] * new

    def _step_into_branches(self, node: Apply, when: When | None) -> None:
        condition, if_true, if_false = node.inputs
        adjoint = self.adjoint(node.output) if node.output.type.is_float else None
        if self.reaches(node.output):
            for operand in self.active.intersection(node.inputs):
                self.shares.setdefault(operand, [])
        for branch, went in [(if_true, True), (if_false, False)]:
            if adjoint and branch in self.active:
                self.shares[branch].append(adjoint)
                taken = self._branch(when, condition, went)
                self.conditions[branch].append(taken)
                self.steps.append(
                    _as_it_counts(Step(node, [adjoint], branch, adjoint.value), taken)
                )

    def _branch(self, within: When | None, condition: Variable, went: bool) -> When:
        test = neq(condition, 0) if went else eq(condition, 0)
        branch = When(test, within, (condition, went))
        return self.branches.setdefault((within, condition, went), branch)

    def _conditions_of(self, variable: Variable) -> Sequence[When | None]:
        return [None] if variable in self.seeds else self.conditions[variable]

    def _settle(self, variable: Variable, known: When | None) -> None:
        """Make each share right wherever `known` holds: zero, if it does not count there."""
        if all(when is None or when is known for when in self.conditions[variable]):
            return
        shares: dict[When | None, list[Share]] = defaultdict(list)
        for when, share in zip(self.conditions[variable], self.shares[variable], strict=True):
            shares[when].append(share)
        has_masks = any(share.live is not None for share in self.shares[variable])
        # Innermost first, each branch's shares become one share of the branch around it.
        while inner := [when for when in shares if when is not None and when is not known]:
            when = max(inner, key=lambda when: len(when.outwards()))
            taken, other = total(shares.pop(when)), self._other_branch(when)
            if other in inner:
                otherwise = total(shares.pop(other))
            else:
                otherwise = Share(zeros_like(variable, taken.value.dtype), cast(False, "bool"))
            value = IfElse()(when.test, taken.value, otherwise.value)
            live = IfElse()(when.test, _mask(taken), _mask(otherwise)) if has_masks else None
            shares[when.within].append(Share(value, live))
        self.shares[variable] = [share for group in shares.values() for share in group]
        self.conditions[variable] = [known] * len(self.shares[variable])

    def _other_branch(self, when: When) -> When | None:
        return when.key and self.branches.get((when.within, when.key[0], not when.key[1]))

    def _either(self, conditions: Iterable[When | None]) -> When | None:
        """The condition that holds if any of these does."""
        pending, left = list(dict.fromkeys(conditions)), dict[When, None]()
        while pending:
            when = pending.pop()
            if when is None:
                return None
            other = self._other_branch(when)
            if other and other in left:  # both branches of one ifelse
                del left[other]
                pending.append(when.within)
            else:
                left[when] = None
        outermost = [when for when in left if left.keys().isdisjoint(when.outwards()[1:])]
        if len(outermost) <= 1:
            return next(iter(outermost), None)
        return When(reduce(or_, [when.holds for when in outermost]))
