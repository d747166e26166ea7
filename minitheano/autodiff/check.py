"""`check_grad`: hold `grad` to the definition of a derivative.

Along any direction d, the slope of the cost is sum(gradient * d). `differences.py` measures the
same slope from values of the cost alone, in float64 whatever the model's dtype.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from minitheano.autodiff.differences import SHARP, Estimate, best_estimate
from minitheano.autodiff.grad import grad
from minitheano.backend.build import function
from minitheano.backend.compound import free_copy
from minitheano.backend.mode import Mode
from minitheano.graph.node import Apply
from minitheano.graph.traverse import leaves, substitute, topological_order
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.ops.casting import Cast, cast

TOLERANCES = {"float64": 1e-5, "float32": 2e-3, "float16": 5e-2}  # on the relative error
MOST_ENTRIES = 100  # a larger variable is checked at a few entries, and along random directions
SAMPLES = 6


@dataclass(frozen=True)
class Row:
    """The worst disagreement for one variable."""

    variable: Variable
    tolerance: float
    error: float = 0.0  # relative, beyond what finite differences can resolve
    where: str = "no entry"
    analytic: float = 0.0
    numeric: float = 0.0
    uncertainty: float = 0.0  # of `numeric`

    @property
    def ok(self) -> bool:
        return self.error <= self.tolerance

    def __str__(self) -> str:
        is_vague = self.uncertainty > SHARP * abs(self.analytic) > 0
        margin = f", give or take {self.uncertainty:.2g}" if is_vague else ""
        return (
            f"{'ok   ' if self.ok else 'WRONG'} {self.variable}: error {self.error:.1e} at "
            f"{self.where} (grad {self.analytic:.8g}, finite differences {self.numeric:.8g}"
            f"{margin})"
        )


@dataclass(frozen=True, repr=False)
class Report:
    """True if every gradient agrees with finite differences."""

    rows: list[Row]

    def __bool__(self) -> bool:
        return all(row.ok for row in self.rows)

    def __repr__(self) -> str:
        return "\n".join(map(str, self.rows))


def check_grad(
    cost: Variable,
    wrt: Variable | Sequence[Variable],
    values: Mapping[Variable, Any] | None = None,
    *,
    stabilize: bool = True,
) -> Report:
    """Compare `grad(cost, wrt)` with central differences, at `values` for the cost's inputs.

    Shared variables are read at their current values, and nothing is changed.
    """
    targets = [wrt] if isinstance(wrt, Variable) else list(wrt)
    values = values or {}
    gradients = grad(cost, targets, stabilize=stabilize)
    mode = Mode() if stabilize else Mode().excluding("stabilize")
    for target in targets:
        if not target.type.is_float:
            raise TypeError(f"{target} is {target.dtype}, so it cannot be moved by a small step.")

    analytic = _compile([*values], [*targets, *gradients], mode)(*values.values())
    coarsest = max(TOLERANCES.get(dtype, 0) for dtype in _dtypes([cost, *targets]))
    rows = []
    for k, target in enumerate(targets):
        point, gradient = analytic[k], analytic[len(targets) + k]
        shifted_cost = _shifted_cost(cost, target, values)
        probes = _probe(target, point, gradient, shifted_cost, coarsest)
        rows.append(max(probes, key=_badness, default=Row(target, coarsest)))
    return Report(rows)


def _badness(row: Row) -> tuple[float, float]:
    return row.error, abs(row.analytic - row.numeric)


def _compile(inputs: list[Variable], outputs: Any, mode: Mode | None = None) -> Callable[..., Any]:
    return function(
        inputs,
        outputs,
        mode=mode,
        allow_input_downcast=True,
        on_unused_input="ignore",
        no_default_updates=True,
    )


def _dtypes(outputs: list[Variable]) -> set[str]:
    nodes = topological_order(outputs)
    return {v.dtype for v in [*outputs, *(v for node in nodes for v in node.inputs)]}


def _shifted_cost(
    cost: Variable, target: Variable, values: Mapping[Variable, Any]
) -> Callable[[Array], float]:
    """The cost in float64, as a function of what is added to `target`."""
    shift = free_copy(cast(target, "float64"))
    (shifted,) = substitute([cost], {target: target + shift})
    compiled = _compile([shift, *values], _in_float64([shifted], {v: _widened(v) for v in values}))
    return lambda amount: float(compiled(amount, *values.values())[0])


def _in_float64(outputs: Sequence[Variable], inputs: dict[Variable, Variable]) -> list[Variable]:
    """The same expressions, on these new `inputs`, with every float widened."""
    new = {leaf: _widened(leaf) for leaf in leaves(outputs)} | inputs
    for node in topological_order(outputs, stop=inputs):
        operands = [new[operand] for operand in node.inputs]
        is_float_cast = isinstance(node.op, Cast) and node.output.type.is_float
        op = Cast("float64") if is_float_cast else node.op.with_inner_graph(_widened_graph)
        copy = node.rebuilt(operands) if op is node.op else Apply(op, operands, node.origin)
        new.update(zip(node.outputs, map(_widened, copy.outputs), strict=True))
    return [new[output] for output in outputs]


def _widened(variable: Variable) -> Variable:
    return cast(variable, "float64") if variable.type.is_float else variable


def _widened_graph(
    inputs: Sequence[Variable], outputs: Sequence[Variable]
) -> tuple[list[Variable], list[Variable]]:
    wide = {variable: free_copy(_widened(variable)) for variable in inputs}
    return list(wide.values()), _in_float64(outputs, wide)


def _probe(
    target: Variable,
    point: Array,
    gradient: Array,
    shifted_cost: Callable[[Array], float],
    tolerance: float,
) -> Iterator[Row]:
    """One row per direction."""
    # An entry that is tiny beside the others may be all rounding, in the gradient's own dtype.
    largest = float(np.abs(gradient[np.isfinite(gradient)]).max(initial=0))
    rounding = 8 * float(np.finfo(gradient.dtype).eps) * largest
    for where, direction in _directions(gradient):
        moved = direction != 0
        analytic = float(np.sum(gradient[moved] * direction[moved]))
        numeric, uncertainty = best_estimate(
            lambda step: shifted_cost(step * direction),  # noqa: B023
            scale=max(1.0, float(np.abs(point[moved]).mean())),
            claimed=Estimate(analytic, rounding + tolerance * abs(analytic)),
        )
        unexplained = abs(analytic - numeric) - uncertainty - rounding
        if not np.isfinite(unexplained):
            error = np.inf
        else:
            error = unexplained / max(abs(analytic), abs(numeric)) if unexplained > 0 else 0.0
        yield Row(target, tolerance, error, where, analytic, numeric, uncertainty)


def _directions(gradient: Array) -> Iterator[tuple[str, Array]]:
    rng = np.random.default_rng(0)
    entries = np.arange(gradient.size)
    if gradient.size > MOST_ENTRIES:
        steepest = np.argsort(np.abs(gradient), axis=None)[-SAMPLES:]
        entries = np.concatenate([steepest, rng.choice(entries, SAMPLES)])
        for number in range(SAMPLES):
            yield f"random direction {number}", rng.standard_normal(gradient.shape)
    for entry in entries:
        index = np.unravel_index(entry, gradient.shape)
        direction = np.zeros(gradient.shape)
        direction[index] = 1
        yield f"entry {list(map(int, index))}", direction
