"""Test a gradient against the definition of a derivative.

`check_grad` returns a report, and Theano's `verify_grad` raises an error. Both work in two stages.
`probing.py` compares the gradient with finite differences. `luck.py` then looks for a wrong rule
that this particular cost happens to hide.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from minitheano.autodiff.grad import grad
from minitheano.autodiff.luck import lucky_rules
from minitheano.autodiff.probing import Row, probe, shifted_cost, values_of
from minitheano.compiler.mode import Mode, get_mode, mode_for
from minitheano.graph.traverse import ancestors
from minitheano.graph.types import TensorType
from minitheano.graph.variables import Variable
from minitheano.messages.errors import GradientError
from minitheano.messages.purpose import Purpose, building_for
from minitheano.ops.sparse.types import is_sparse

TOLERANCES = {"float64": 1e-5, "float32": 2e-3, "float16": 5e-2}  # on the relative error


@dataclass(frozen=True, repr=False)
class Report:
    """The worst `Row` for each variable. A report is true if all of its rows are right.

    A *row* is one comparison between a slope from `grad` and a slope from finite differences.
    """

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

    Each op's derivative rule is also tried alone, on an adjoint whose entries differ, because an
    adjoint of all ones can hide a mistake. Shared variables are read at their current values, and
    nothing is changed.

    >>> x = T.dvector("x")
    >>> bool(theano.check_grad(T.sum(x**3), x, {x: [1.0, 2.0]}))
    True
    """
    targets = [wrt] if isinstance(wrt, Variable) else list(wrt)
    rows = _comparisons(cost, targets, values or {}, mode_for(stabilize))
    return Report([max(rows[target], key=badness) for target in targets])


def _comparisons(
    cost: Variable,
    targets: list[Variable],
    values: Mapping[Variable, Any],
    mode: Mode,
    disconnected_inputs: str = "raise",
    step: float | None = None,
) -> dict[Variable, list[Row]]:
    """The rows of each target: one for each direction that is probed, and one per wrong rule."""
    gradients = grad(cost, targets, None, disconnected_inputs, stabilize=mode.includes("stabilize"))
    for target in targets:
        if not target.type.is_float:
            raise TypeError(f"{target} is {target.dtype}, so it cannot be moved by a small step.")
    tolerance = tolerance_for([cost, *targets])

    known = values_of(targets + gradients, values, mode)
    rows = {}
    for target, slopes in zip(targets, gradients, strict=True):
        point, gradient = known[target], known[slopes]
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


def tolerance_for(outputs: Sequence[Variable]) -> float:
    """The relative error that a check allows: that of the narrowest float in the graph."""
    return max(TOLERANCES.get(v.dtype, 0) for v in ancestors(outputs))


def badness(row: Row) -> tuple[float, float]:
    """The key by which to find the worst of several rows."""
    return row.error, abs(row.analytic - row.numeric)


def verify_grad(
    fun: Callable[..., Variable],
    pt: Sequence[Any],
    n_tests: int = 2,
    rng: Any = None,
    eps: float | None = None,
    out_type: Any = None,
    abs_tol: float | None = None,
    rel_tol: float | None = None,
    mode: Any = None,
    cast_to_output_type: bool = False,
    no_debug_ref: bool = True,
) -> None:
    """Raise GradientError unless the gradient of `fun` is right at the arrays `pt`.

    The output is reduced to a cost by a random weighting, `n_tests` times. An entry is wrong if it
    is outside both tolerances. If neither the tolerances nor the step `eps` is given, the check is
    that of `check_grad`. `out_type` and `no_debug_ref` change nothing: differences are taken in
    float64, and there is no slow debugging mode to avoid.

    >>> T.verify_grad(T.tanh, [np.array([0.5, -1.0])], rng=np.random.RandomState(0))

    """
    if not isinstance(pt, list | tuple):
        raise TypeError("pt must be a list, with one array for each argument of the function.")
    if eps is not None and not eps > 0:
        raise ValueError(f"eps is the size of a step, so it must be positive, not {eps}.")
    arrays = [np.array(value) for value in pt]
    inputs = [
        TensorType(array.dtype, [length == 1 for length in array.shape])(f"input {k}")
        for k, array in enumerate(arrays)
    ]
    output = fun(*inputs)
    if not isinstance(output, Variable):
        raise NotImplementedError(
            "verify_grad tests a function with one output. Test each in turn."
        )
    mode = get_mode(mode)
    values = dict(zip(inputs, arrays, strict=True))
    shape = values_of([output], values, mode)[output].shape
    rng = np.random.RandomState(0) if rng is None else rng

    def is_wrong(row: Row) -> bool:
        is_close = abs_tol is not None and abs(row.analytic - row.numeric) <= abs_tol
        return not is_close and row.error > (row.tolerance if rel_tol is None else rel_tol)

    is_narrow = cast_to_output_type and output.dtype == "float32"
    for _ in range(n_tests):
        weights = np.asarray(rng.uniform(0.5, 1.5, shape), "float32" if is_narrow else "float64")
        found = _comparisons((weights * output).sum(), inputs, values, mode, "ignore", eps)
        wrong = [list(filter(is_wrong, rows)) for rows in found.values()]
        if any(wrong):
            report = Report([max(rows, key=badness) for rows in wrong if rows])
            raise GradientError(f"The gradient disagrees with finite differences:\n{report}")


verify_grad.E_grad = GradientError  # type: ignore[attr-defined]
