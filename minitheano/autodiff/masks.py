"""One step back through a node, which keeps what `switch` rejects out of the gradient.

Take switch(x > 0, sqrt(x), 0) at x = 0. The rule of `switch` gives sqrt(x) a share of 0. But the
rule of `sqrt` then divides that by 2 * sqrt(0), and 0 / 0 is NaN. So a share carries a *mask* of
the entries that were chosen, and each later share is set to zero outside that mask.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import TYPE_CHECKING, NamedTuple

from minitheano.graph.arithmetic import neq, switch
from minitheano.graph.elementwise import cast
from minitheano.graph.gradient import adjoint_dtype, apply_rule, checked_shares, undo_broadcasting
from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients
from minitheano.graph.variables import Variable
from minitheano.ops.elementwise.arithmetic import add
from minitheano.ops.reductions.kinds import AnyTrue
from minitheano.ops.shapes.broadcasting import patternbroadcast
from minitheano.ops.shapes.reshaping import shape_padleft
from minitheano.ops.traits import traits

if TYPE_CHECKING:
    from minitheano.control.branches.gradient import When


class Share(NamedTuple):
    """What one use of a variable adds to its adjoint, dcost/dvariable.

    Behind a `switch` it counts only at some entries, and behind an `ifelse` only in some calls.
    """

    value: Variable
    live: Variable | None = None  # the mask. None stands for everywhere
    when: When | None = None  # see `control/branches/gradient.py`. None stands for always


def passed_back(
    node: Apply, adjoints: Sequence[Share | None], wanted: Sequence[bool]
) -> Iterator[tuple[Variable, Share]]:
    """Apply the op's rule, and give each wanted input its share, in that input's own shape."""
    # Only through an elementwise op does a mask on the output say anything about the inputs.
    incoming = adjoints[0] if traits(node.op).is_elementwise else None
    has_masks = node.op is switch or (incoming is not None and incoming.live is not None)
    if has_masks or hasattr(node.op, "pullback"):
        yield from _with_masks(node, adjoints, wanted, incoming)
        return
    # For nearly every node, the step of the small library is all that is needed.
    assert adjoints[0] is not None
    needed = list(compress(node.inputs, wanted))
    for operand, value in apply_rule(node, {node.output: adjoints[0].value}):
        if operand in needed:
            yield operand, Share(patternbroadcast(value, operand.broadcastable))


def _with_masks(
    node: Apply, adjoints: Sequence[Share | None], wanted: Sequence[bool], incoming: Share | None
) -> Iterator[tuple[Variable, Share]]:
    """Like `apply_rule`, but each share is masked before it is summed to its operand's shape."""
    shares = checked_shares(node, _by_the_rule(node, adjoints, wanted))
    for position, (operand, value) in enumerate(zip(node.inputs, shares, strict=False)):
        if value is None or not wanted[position]:
            continue
        live = incoming and incoming.live
        if incoming and live is not None and value is not incoming.value:
            value = switch(live, value, 0)
        if node.op is switch:
            chosen = _where_chosen(node, position)
            live = chosen if live is None else live & chosen

        value = cast(undo_broadcasting(value, operand), adjoint_dtype(operand))
        value = patternbroadcast(value, operand.broadcastable)
        yield operand, Share(value, live if live is None else _mask_for(operand, live))


def _mask_for(operand: Variable, live: Variable) -> Variable:
    """An entry of `operand` that was broadcast is live if any of its copies is."""
    live = shape_padleft(live, max(operand.ndim - live.ndim, 0))
    if added := list(range(live.ndim - operand.ndim)):
        live = AnyTrue.over(live, added)
    axes = range(operand.ndim)
    if stretched := [k for k in axes if operand.broadcastable[k] and not live.broadcastable[k]]:
        live = AnyTrue.over(live, stretched, keepdims=True)
    return live


def _by_the_rule(
    node: Apply, adjoints: Sequence[Share | None], wanted: Sequence[bool]
) -> Gradients:
    """An op with several outputs, such as a loop, has a `pullback` in place of a `grad`.

    That takes the node, an adjoint or None for each output, and which inputs need their shares.
    """
    values = [adjoint.value if adjoint else None for adjoint in adjoints]
    if hasattr(node.op, "pullback"):
        return node.op.pullback(node, values, wanted)
    assert values[0] is not None
    return node.op.grad(values[0], node.output, *node.inputs)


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
