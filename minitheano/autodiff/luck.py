"""Find a wrong rule that gives the right gradient by luck.

In `op(x).sum()`, the adjoint `g` that reaches `op` is all ones. A rule that forgets `g`, squares
it, or takes its entries in the wrong order is right for that cost, and wrong for the next one.
So each rule is also tried alone, on an adjoint whose entries differ in size and in sign.

The findings go into the report of `check_grad`. A *row* of that report compares one slope with
finite differences: see `probing.py`.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from minitheano.autodiff.backward import BackwardPass
from minitheano.autodiff.grad import grad
from minitheano.autodiff.probing import SHARP, Row, compiled, in_float64, probe, values_of, widened
from minitheano.compiler.compound import free_copy
from minitheano.compiler.evaluate import FAULTS, evaluate
from minitheano.graph.gradient import first_adjoint
from minitheano.graph.node import Apply
from minitheano.graph.types import Array
from minitheano.graph.variables import Constant, Variable
from minitheano.messages.origin import holding
from minitheano.ops.elementwise.arithmetic import add
from minitheano.ops.elementwise.identities import untampered
from minitheano.ops.sparse.types import is_sparse


def lucky_rules(
    cost: Variable, targets: Sequence[Variable], values: Mapping[Variable, Any], tolerance: float
) -> Iterator[Row]:
    """A row of the report for each rule that is right for this cost's adjoint, but not for all."""
    backward = BackwardPass({cost: first_adjoint(cost)}, targets, stabilize=False)
    known = evaluate([cost], values_of([*values], values))  # which turns the values into arrays

    tried = set()
    for step in backward.steps:
        node, operand = step.node, step.operand
        if any(v not in known or is_sparse(v) for v in node.inputs + node.outputs):
            continue  # a value is in a branch that is not taken, or is sparse and cannot be moved
        use = node.op, tuple((v is operand, known[v].shape) for v in node.inputs)
        if use in tried or not np.isfinite(known[operand]).all():
            continue
        tried.add(use)

        adjoints = step.received
        uneven = {output: _uneven(known[output].shape) for output in adjoints}
        faults = [row for row in _alone(node, operand, known, uneven, tolerance) if _is_sure(row)]
        if not faults:
            continue
        # Some rules hold only for certain operands, such as symmetric matrices. Moving one entry
        # alone breaks such a rule for any adjoint. So blame the rule's use of g only if the rule
        # passes the same test with the adjoint that the cost really sends it.
        found = evaluate(list(adjoints.values()), known)
        own = {output: found[adjoint] for output, adjoint in adjoints.items()}
        rows = _alone(node, operand, known, own, tolerance)
        if rows and all(row.ok for row in rows) and any(map(np.any, own.values())):
            note = (
                f". The rule of {node.op.name} suits this cost, but not an uneven adjoint: "
                "check how it uses g."
            )
            worst = max(faults, key=lambda row: row.error)
            yield replace(worst, where=f"{worst.where} of {node.op.name}'s operand", note=note)


def _uneven(shape: tuple[int, ...]) -> Array:
    """Entries that all differ, with signs that alternate. A lone entry is negative."""
    entries = np.random.default_rng(0).uniform(0.25, 0.75, shape).ravel()
    entries[::2] *= -1
    return entries.reshape(shape)


def _is_sure(row: Row) -> bool:
    """Whether the row is wrong at a smooth point. At a kink or a pole, it proves nothing."""
    return (
        not row.ok and row.uncertainty < SHARP * max(abs(row.analytic), abs(row.numeric)) < np.inf
    )


@np.errstate(all="ignore")  # a rule that is tried alone may overflow where `grad` would not
def _alone(
    node: Apply,
    operand: Variable,
    known: Mapping[Variable, Array],
    adjoints: Mapping[Variable, Array],
    tolerance: float,
) -> list[Row]:
    """Test the rule of `node` by itself, with these `adjoints` for its outputs.

    The cost is sum(adjoint * output), whose gradient by `operand` is just what the rule gives.
    """
    free, point = free_copy(widened(operand)), known[operand].astype("float64")
    operands = {v: widened(Constant(known[v], type=v.type)) for v in node.inputs} | {operand: free}
    outputs = in_float64(list(adjoints), operands)
    terms = [(out * g).sum() for out, g in zip(outputs, adjoints.values(), strict=True)]
    cost = add(*terms)

    try:
        # Switch off grad_clip, which alters an adjoint on purpose.
        with holding(untampered, True):
            gradient = compiled([free], grad(cost, free, disconnected_inputs="ignore"))(point)
        cost_at = compiled([free], cost)
        return list(
            probe(operand, point, gradient, lambda move: float(cost_at(point + move)), tolerance)
        )
    except FAULTS:  # moved on its own, the operand has left the op's domain
        return []
