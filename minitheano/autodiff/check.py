"""`check_grad`: hold `grad` to the definition of a derivative.

`probing.py` compares the gradient with finite differences. `luck.py` then looks for a wrong rule
that this particular cost happens to hide.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from minitheano.autodiff.grad import grad
from minitheano.autodiff.luck import lucky_rules
from minitheano.autodiff.probing import Row, compiled, probe, shifted_cost
from minitheano.compiler.mode import Mode, get_mode
from minitheano.graph.traverse import ancestors, topological_order
from minitheano.graph.variables import Variable
from minitheano.messages.purpose import Purpose, building_for
from minitheano.ops.sparse.types import is_sparse

TOLERANCES = {"float64": 1e-5, "float32": 2e-3, "float16": 5e-2}  # on the relative error


@dataclass(frozen=True, repr=False)
class Report:
    """True if every gradient agrees with finite differences."""

    rows: list[Row]

    def __bool__(self) -> bool:
        return all(row.ok for row in self.rows)

    def __repr__(self) -> str:
        return "\n".join(map(str, self.rows))


@building_for(Purpose.OWN)
def check_grad(
    cost: Variable,
    wrt: Variable | Sequence[Variable],
    values: Mapping[Variable, Any] | None = None,
    *,
    stabilize: bool = True,
) -> Report:
    """Compare `grad(cost, wrt)` with central differences, at `values` for the cost's inputs.

    Each rule is also tried alone, on an adjoint that is not all ones or all alike.
    Shared variables are read at their current values, and nothing is changed.

    >>> x = T.dvector("x")
    >>> bool(theano.check_grad(T.sum(x**3), x, {x: [1.0, 2.0]}))
    True
    """
    targets = [wrt] if isinstance(wrt, Variable) else list(wrt)
    gradients = grad(cost, targets, stabilize=stabilize)
    mode = get_mode("FAST_RUN") if stabilize else get_mode("FAST_RUN").excluding("stabilize")
    rows = comparisons(cost, dict(zip(targets, gradients, strict=True)), values or {}, mode)
    return Report([max(rows[target], key=badness) for target in targets])


def comparisons(
    cost: Variable,
    gradients: Mapping[Variable, Variable],
    values: Mapping[Variable, Any],
    mode: Mode,
    step: float | None = None,
) -> dict[Variable, list[Row]]:
    """For each variable in `gradients`, a row per direction, and one per wrong rule on its way."""
    targets = list(gradients)
    for target in targets:
        if not target.type.is_float:
            raise TypeError(f"{target} is {target.dtype}, so it cannot be moved by a small step.")
    tolerance = max(TOLERANCES.get(dtype, 0) for dtype in _dtypes([cost, *targets]))

    analytic = compiled([*values], [*targets, *gradients.values()], mode)(*values.values())
    rows = {}
    for k, target in enumerate(targets):
        point, gradient = analytic[k], analytic[len(targets) + k]
        if is_sparse(target):  # only its stored entries are moved
            places = point.tocoo()
            point, gradient = places.data, gradient.toarray()[places.row, places.col]
        cost_at = shifted_cost(cost, target, values)
        probes = list(probe(target, point, gradient, cost_at, tolerance, step))
        rows[target] = probes or [Row(target, tolerance)]

    passed = [target for target in targets if all(row.ok for row in rows[target])]
    for fault in lucky_rules(cost, passed, values, tolerance):
        for target in set(passed).intersection(ancestors([fault.variable])):
            rows[target].append(replace(fault, variable=target))
    return rows


def badness(row: Row) -> tuple[float, float]:
    return row.error, abs(row.analytic - row.numeric)


def _dtypes(outputs: list[Variable]) -> set[str]:
    nodes = topological_order(outputs)
    return {v.dtype for v in [*outputs, *(v for node in nodes for v in node.inputs)]}
