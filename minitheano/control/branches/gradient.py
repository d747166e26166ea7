"""The backward pass of a graph with `ifelse`, which must run through one branch only.

Sending zeros into the other branch would not do: its backward pass would still be computed, and
could fail or turn them into NaN. So the whole adjoint goes into both branches, marked with the
condition under which it counts. Where such a share meets others it is wrapped in an `ifelse` of
its own, and so is computed only if it counts.

For ifelse(c, f(x), h(x)), x gets one share that counts when c holds and one that counts when it
does not. Together they make the adjoint ifelse(c, g * f'(x), g * h'(x)), which always counts.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce

from minitheano.autodiff.masks import Share, total
from minitheano.control.branches.op import IfElse
from minitheano.graph.arithmetic import eq, neq, or_, plus
from minitheano.graph.elementwise import cast
from minitheano.graph.shapes import Fill, fill
from minitheano.graph.variables import Variable
from minitheano.ops.shapes.filling import zeros_like
from minitheano.ops.traits import is_all_zero


@dataclass(eq=False, repr=False)
class When:
    """A condition: `test` is true, and so is the condition `within`. None stands for always."""

    test: Variable
    within: When | None = None
    opposite: When | None = None  # the condition of the other branch of the same ifelse

    def __post_init__(self) -> None:
        self.depth: int = self.within.depth + 1 if self.within else 1
        # The whole condition as one variable. An inner test runs only if the outer ones pass.
        self.holds: Variable = self.test
        if self.within:
            self.holds = IfElse()(self.within.holds, self.test, cast(0, "bool"))

    def is_inside(self, others: set[When]) -> bool:
        """Whether one of `others` is a condition around this one."""
        outer = self.within
        while outer and outer not in others:
            outer = outer.within
        return outer is not None


class Branches:
    """The conditions met in one backward pass. Each is made once, so they compare by identity."""

    def __init__(self) -> None:
        self._known: dict[tuple[When | None, Variable], tuple[When, When]] = {}

    def of(self, condition: Variable, within: When | None) -> tuple[When, When]:
        """The conditions of the two branches of an `ifelse` that is reached `within` another."""
        if (within, condition) not in self._known:
            holds = condition if condition.dtype == "bool" else neq(condition, 0)
            taken, other = When(holds, within), When(eq(condition, 0), within)
            taken.opposite, other.opposite = other, taken
            self._known[within, condition] = taken, other
        return self._known[within, condition]


def either(conditions: Iterable[When | None]) -> When | None:
    """The condition that holds if any of these does, in its simplest form.

    "c" or "not c" is always. "a, and within it c" or "a, and within it not c" is "a". And "a"
    makes "a, and within it c" needless.
    """
    pending, left = list(dict.fromkeys(conditions)), dict[When, None]()
    while pending:
        when = pending.pop()
        if when is None:
            return None
        if when.opposite and when.opposite in left:  # one of the two branches is always taken
            del left[when.opposite]
            pending.append(when.within)
        else:
            left[when] = None
    if len(left) > 1:
        members = set(left)
        left = {when: None for when in left if not when.is_inside(members)}
    if len(left) > 1:
        return When(reduce(or_, [when.holds for when in left]))
    return next(iter(left), None)


def total_when(variable: Variable, shares: Sequence[Share], known: When | None) -> Share:
    """The sum of the shares of `variable`, for use where the condition `known` holds.

    A share s that counts only when c holds enters the sum as ifelse(c, s, 0). But if c is `known`,
    it enters as plain s.
    """
    groups: dict[When | None, list[Share]] = defaultdict(list)
    for share in shares:
        groups[share.when].append(share)
    has_masks = any(share.live is not None for share in shares)
    # Innermost first, the shares of each branch become one share of the branch around it.
    while inner := [when for when in groups if when is not None and when is not known]:
        when = max(inner, key=lambda when: when.depth)
        taken = total(groups.pop(when))
        if when.opposite in inner:
            otherwise = total(groups.pop(when.opposite))
        else:
            nowhere = cast(0, "bool") if has_masks else None
            otherwise = Share(zeros_like(variable, taken.value.dtype), nowhere)
        live = taken.live
        if otherwise.live is not live:
            live = IfElse()(when.test, _mask(taken), _mask(otherwise))
        groups[when.within].append(Share(IfElse()(when.test, taken.value, otherwise.value), live))
    return total([share for group in groups.values() for share in group])._replace(when=known)


def _mask(share: Share) -> Variable:
    """Where a `switch` has not rejected the share, in the share's full shape."""
    return fill(share.value, cast(1, "bool") if share.live is None else share.live)


def unless_zero(adjoint: Variable) -> Variable | None:
    """For an adjoint ifelse(c, s, 0) + ifelse(d, t, 0), the condition c | d, without which it is 0.

    `total_when` builds such sums. For an adjoint of any other form the answer is None.
    """
    pending, conditions = [adjoint], []
    while pending:
        node = pending.pop().owner
        if node and node.op is plus:
            pending += node.inputs
        elif node and isinstance(node.op, IfElse) and _is_zeros(node.inputs[2]):
            conditions.append(cast(node.inputs[0], "bool"))
        else:
            return None
    return reduce(or_, conditions)


def _is_zeros(variable: Variable) -> bool:
    """Whether a backward pass made these zeros. The caller's own may yet be differentiated by."""
    node = variable.owner
    if node is None or not node.origin.backward:
        return False
    return isinstance(node.op, Fill) and is_all_zero(node.inputs[1])
