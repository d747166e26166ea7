"""One step back through a node, which keeps what `switch` rejects out of the gradient.

Take switch(x > 0, sqrt(x), 0) at x = 0. The rule of `switch` gives sqrt(x) a share of 0. But the
rule of `sqrt` then divides that by 2 * sqrt(0), and 0 / 0 is NaN. So a share carries a *mask* of
the entries that were chosen, and each later share is set to zero outside that mask.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from minitheano.autodiff.reverse import checked_shares
from minitheano.graph.node import Apply
from minitheano.graph.variables import Variable
from minitheano.ops import statistics
from minitheano.ops.arithmetic import add
from minitheano.ops.casting import cast
from minitheano.ops.logic import neq, switch
from minitheano.ops.shapes import patternbroadcast
from minitheano.settings import config

if TYPE_CHECKING:
    from minitheano.autodiff.branches import When


class Share(NamedTuple):
    """Part of an adjoint, with the entries where it counts, and the condition for it to count."""

    value: Variable
    live: Variable | None = None  # the mask. None stands for everywhere
    when: When | None = None  # see `branches.py`. None stands for always


def adjoint_dtype(variable: Variable) -> str:
    return variable.dtype if variable.type.is_float else config.floatX


def passed_back(
    node: Apply, adjoints: Sequence[Share | None], wanted: Sequence[bool]
) -> Iterator[tuple[Variable, Share]]:
    """Apply the op's rule, and give each wanted input its share, in that input's own shape."""
    values = node.op.pullback(node, [adjoint and adjoint.value for adjoint in adjoints], wanted)
    values = checked_shares(node, values)
    # Only through an elementwise op does a mask on the output say anything about the inputs.
    incoming = adjoints[0] if node.op.is_elementwise else None

    for position, (operand, value) in enumerate(zip(node.inputs, values, strict=False)):
        if value is None or not wanted[position]:
            continue
        live = incoming and incoming.live
        if incoming and live is not None and value is not incoming.value:
            value = switch(live, value, 0)
        if node.op is switch:
            chosen = _where_chosen(node, position)
            live = chosen if live is None else live & chosen

        value = cast(undo_broadcasting(value, operand, statistics.sum), adjoint_dtype(operand))
        value = patternbroadcast(value, operand.broadcastable)
        if live is not None:
            live = undo_broadcasting(live, operand, statistics.any)
        yield operand, Share(value, live)


def undo_broadcasting(x: Variable, operand: Variable, combine: Callable[..., Variable]) -> Variable:
    """An entry of `operand` that was used many times gets the shares of all its copies."""
    added = x.ndim - operand.ndim
    if added > 0:
        x = combine(x, axis=list(range(added)))
    stretched = [
        k for k in range(-x.ndim, 0) if operand.broadcastable[k] and not x.broadcastable[k]
    ]
    return combine(x, axis=stretched, keepdims=True) if stretched else x


def total(shares: Sequence[Share]) -> Share:
    """The sum of the shares of one variable. It is live wherever any of them is."""
    live = shares[0].live
    for share in shares[1:]:
        if live is None or share.live is None:
            live = None
        elif share.live is not live:
            live = live | share.live
    return Share(add(*(share.value for share in shares)), live, shares[0].when)


def _where_chosen(switching: Apply, position: int) -> Variable:
    condition = switching.inputs[0]
    holds = condition if condition.dtype == "bool" else neq(condition, 0)
    return holds if position == 1 else ~holds
