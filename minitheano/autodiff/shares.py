"""Shares, and how they add up to an adjoint when the graph has an `ifelse`.

A *share* is what one use of a variable adds to the variable's adjoint. `ifelse(c, a, b)` is like
`switch`, except that c is a scalar, and only the chosen branch is computed. With an `ifelse`, the
backward pass must run through the chosen branch only. Sending zeros into the other branch would not
do: its backward pass would still be computed, and could fail or turn the zeros into NaN.

So the whole adjoint goes into both branches, and each share is marked with the condition under
which it counts. When shares are added up, a marked share is wrapped in an `ifelse` of its own, so
that it is computed only if it counts.

For ifelse(c, f(x), h(x)), x gets one share that counts when c holds and one that counts when c does
not. Together they make the adjoint ifelse(c, g * f'(x), g * h'(x)), which always counts.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

from minitheano.control.branches import IfElse
from minitheano.graph.arithmetic import eq, neq, or_, plus
from minitheano.graph.elementwise import cast
from minitheano.graph.shapes import Fill, fill
from minitheano.graph.variables import Variable
from minitheano.ops.elementwise.arithmetic import add
from minitheano.ops.shapes.filling import zeros_like
from minitheano.ops.traits import is_all_zero, made_from


class Share(NamedTuple):
    """A share's `value`, with where and when it counts.

    A share that came through `switch` counts only at some entries. A share that came through
    `ifelse` counts only in some calls.
    """

    value: Variable
    live: Variable | None = None  # a mask of the entries that count. None stands for all of them
    when: When | None = None  # the condition under which the share counts. None stands for always


@dataclass(eq=False, repr=False)
class When:
    """The condition under which a branch runs. Conditions are compared by identity.

    `test` must be true. If the `ifelse` is itself inside a branch, `within` is the condition of
    that outer branch, which must hold too.
    """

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
        """Whether this branch is nested, at any depth, in one of the `others`."""
        outer = self.within
        while outer and outer not in others:
            outer = outer.within
        return outer is not None


def both_branches(test: Variable, within: When | None) -> tuple[When, When]:
    """The conditions of the two branches of an `ifelse` that lies in the branch `within`."""
    taken = When(is_true(test), within)
    taken.opposite = When(eq(test, 0), within, taken)
    return taken, taken.opposite


def is_true(test: Variable) -> Variable:
    return test if test.dtype == "bool" else neq(test, 0)


def either(conditions: Iterable[When | None]) -> When | None:
    """The condition that holds if any of these does, in its simplest form. None stands for always.

    c or (not c)                    ->  always
    (a and c) or (a and not c)      ->  a
    a or (a and c)                  ->  a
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


def total(shares: Sequence[Share]) -> Share:
    """The sum of shares that have the same condition. An entry counts if it does in any share."""
    masks: Any = dict.fromkeys(share.live for share in shares)
    live = None if None in masks else reduce(or_, masks)
    return Share(add(*(share.value for share in shares)), live, shares[0].when)


def total_when(variable: Variable, shares: Sequence[Share], known: When | None) -> Share:
    """The sum of the shares of `variable`, for use in code that runs only if `known` holds.

    A share s that counts only when c holds enters the sum as ifelse(c, s, 0). But if c is the
    condition `known`, the share enters as plain s.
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
    """The mask of the entries that count, in the share's full shape."""
    return fill(share.value, cast(1, "bool") if share.live is None else share.live)


def unless_zero(adjoint: Variable) -> Variable | None:
    """A condition that is false only if `adjoint` is zero. A loop can then skip its backward pass.

    For ifelse(c, s, 0) + ifelse(d, t, 0), a sum such as `total_when` builds, that is c | d.
    For an adjoint of any other form, the answer is None.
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
    """Whether `variable` is zeros that a backward pass made.

    Zeros that the user made do not count, because the user may ask for a gradient by them.
    """
    filling = made_from(variable, Fill)
    return bool(filling and variable.origin.backward and is_all_zero(filling[1]))
