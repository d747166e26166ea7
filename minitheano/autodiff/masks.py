"""One step back through a node, which keeps what `switch` rejects out of the gradient.

Take switch(x > 0, sqrt(x), 0) at x = 0. The rule of `switch` gives sqrt(x) a share of 0. But the
rule of `sqrt` then divides that by 2 * sqrt(0), and 0 / 0 is NaN. So a share carries a *mask* of
the entries that were chosen, and each later share is set to zero outside that mask.
"""

from collections.abc import Container, Iterator, Sequence
from functools import partial
from typing import Any

from minitheano.autodiff.shares import Share, is_true
from minitheano.graph.arithmetic import switch
from minitheano.graph.elementwise import cast
from minitheano.graph.gradient import adjoint_dtype, apply_rule, checked_shares, undo_broadcasting
from minitheano.graph.node import Apply
from minitheano.graph.shapes import DimShuffle
from minitheano.graph.variables import Variable
from minitheano.ops.reductions.kinds import AnyTrue
from minitheano.ops.shapes.broadcasting import patternbroadcast
from minitheano.ops.shapes.reshaping import padded_to
from minitheano.ops.traits import traits


def passed_back(
    node: Apply, adjoints: Sequence[Share | None], wanted: Container[Variable]
) -> Iterator[tuple[Variable, Share]]:
    """Apply the op's rule, and give each `wanted` input its share, in that input's own shape.

    `adjoints` has an item for each output of `node`, in which None stands for zero. An op with
    several outputs, such as a loop, has a `pullback` in place of a `grad`. A `pullback` takes the
    node, those adjoints, and for each input whether its share is wanted.
    """
    # `when` is the condition under which the adjoint counts, behind an `ifelse`: see shares.py.
    g, mask, when = next(filter(None, adjoints))
    if mask is not None and isinstance(node.op, DimShuffle):  # the mask moves back just as g does
        (x,) = node.inputs
        if x in wanted:
            back: Any = partial(node.op.grad, out=node.output, x=x)
            yield x, Share(back(g), back(_mask_for(node.output, mask)), when)
        return
    if not traits(node.op).is_elementwise:
        mask = None  # it is a mask of the output's entries, and says nothing of the inputs' entries

    if hasattr(node.op, "pullback"):
        values = [adjoint and adjoint.value for adjoint in adjoints]
        returned = node.op.pullback(node, values, [v in wanted for v in node.inputs])
    elif mask is not None or node.op is switch:
        returned = node.op.grad(g, node.output, *node.inputs)
    else:  # for nearly every node, the step of the small library is all that is needed
        for operand, share in apply_rule(node, {node.output: g}):
            if operand in wanted:
                yield operand, Share(patternbroadcast(share, operand.broadcastable), None, when)
        return

    # As in `apply_rule`, but each share is masked before it is summed to its operand's shape.
    for position, value in enumerate(checked_shares(node, returned)):
        operand, live = node.inputs[position], mask
        if value is None or operand not in wanted:
            continue
        if mask is not None and value is not g:
            value = switch(mask, value, 0)
        if node.op is switch:
            test = is_true(node.inputs[0])
            chosen = test if position == 1 else ~test
            live = chosen if mask is None else mask & chosen
        value = cast(undo_broadcasting(value, operand), adjoint_dtype(operand))
        value = patternbroadcast(value, operand.broadcastable)
        yield operand, Share(value, live if live is None else _mask_for(operand, live), when)


def _mask_for(operand: Variable, live: Variable) -> Variable:
    """`undo_broadcasting` for a mask: an entry of `operand` counts if any of its copies does."""
    live = padded_to(live, operand.ndim)
    if added := list(range(live.ndim - operand.ndim)):
        live = AnyTrue.over(live, added)
    axes = range(operand.ndim)
    if stretched := [k for k in axes if operand.broadcastable[k] and not live.broadcastable[k]]:
        live = AnyTrue.over(live, stretched, keepdims=True)
    return live
