"""Compare a gradient with finite differences, one direction at a time.

Along any direction d, the slope of the cost is sum(gradient * d). `differences.py` measures the
same slope from values of the cost alone, in float64 whatever the model's dtype.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from minitheano.autodiff.differences import SHARP, Estimate, best_estimate
from minitheano.compiler.build import function
from minitheano.compiler.compound import Compound, free_copy
from minitheano.compiler.mode import Mode
from minitheano.graph.elementwise import Cast, cast
from minitheano.graph.traverse import leaves, substitute, topological_order
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.messages.origin import node_from
from minitheano.messages.purpose import Purpose, building_for
from minitheano.ops.sparse.functions import csm_data
from minitheano.ops.sparse.ops import Convert, stored_as, with_data
from minitheano.ops.sparse.types import format_of, is_sparse

MOST_ENTRIES = 100  # a larger variable is checked at a few entries, and along random directions
SAMPLES = 6


@dataclass(frozen=True)
class Row:
    """A line of the report: the slope along one direction, by `grad` and by differences."""

    variable: Variable
    tolerance: float
    error: float = 0.0  # relative, beyond what finite differences can resolve
    where: str = "no entry"
    analytic: float = 0.0
    numeric: float = 0.0
    uncertainty: float = 0.0  # of `numeric`
    note: str = ""

    @property
    def ok(self) -> bool:
        return self.error <= self.tolerance

    def __str__(self) -> str:
        is_vague = self.uncertainty > SHARP * abs(self.analytic) > 0
        margin = f", give or take {self.uncertainty:.2g}" if is_vague else ""
        return (
            f"{'ok   ' if self.ok else 'WRONG'} {self.variable}: error {self.error:.1e} at "
            f"{self.where} (grad {self.analytic:.8g}, finite differences {self.numeric:.8g}"
            f"{margin}){self.note}"
        )


@building_for(Purpose.OWN)
def compiled(inputs: list[Variable], outputs: Any, mode: Mode | None = None) -> Callable[..., Any]:
    """A function that changes no shared variable, and takes any values that fit."""
    return function(
        inputs,
        outputs,
        mode=mode,
        allow_input_downcast=True,
        on_unused_input="ignore",
        no_default_updates=True,
    )


def shifted_cost(
    cost: Variable, target: Variable, values: Mapping[Variable, Any]
) -> Callable[[Array], float]:
    """The cost in float64, as a function of what is added to `target`, or to its stored entries."""
    entries = csm_data(target) if is_sparse(target) else target
    shift = free_copy(cast(entries, "float64"))
    moved = with_data(target, entries + shift) if is_sparse(target) else entries + shift
    (shifted,) = substitute([cost], {target: moved})
    cost_at = compiled([shift, *values], in_float64([shifted], {v: widened(v) for v in values}))
    return lambda amount: float(cost_at(amount, *values.values())[0])


def in_float64(outputs: Sequence[Variable], inputs: dict[Variable, Variable]) -> list[Variable]:
    """The same expressions, on these new `inputs`, with every float in float64."""
    new = {leaf: widened(leaf) for leaf in leaves(outputs)} | inputs
    for node in topological_order(outputs, stop=inputs):
        operands = [new[operand] for operand in node.inputs]
        is_float_cast = isinstance(node.op, Cast) and node.output.type.is_float
        op = Cast("float64") if is_float_cast else node.op
        if isinstance(op, Convert) and node.output.type.is_float:
            op = Convert(op.format, "float64")
        if isinstance(op, Compound):
            op = op.with_inner_graph(_widened_graph)
        copy = node.rebuilt(operands) if op is node.op else node_from(node.origin, op, operands)
        new.update(zip(node.outputs, map(widened, copy.outputs), strict=True))
    return [new[output] for output in outputs]


def widened(variable: Variable) -> Variable:
    if is_sparse(variable) and variable.type.is_float:
        return stored_as(variable, format_of(variable), "float64")
    return cast(variable, "float64") if variable.type.is_float else variable


def _widened_graph(
    inputs: Sequence[Variable], outputs: Sequence[Variable]
) -> tuple[list[Variable], list[Variable]]:
    wide = {variable: free_copy(widened(variable)) for variable in inputs}
    return list(wide.values()), in_float64(outputs, wide)


def probe(
    target: Variable,
    point: Array,
    gradient: Array,
    cost_at: Callable[[Array], float],
    tolerance: float,
    step: float | None = None,
) -> Iterator[Row]:
    """One row per direction. A `step` that is given is the only one tried."""
    # An entry that is tiny beside the others may be all rounding, in the gradient's own dtype.
    largest = float(np.abs(gradient[np.isfinite(gradient)]).max(initial=0))
    rounding = 8 * float(np.finfo(gradient.dtype).eps) * largest
    for where, direction in _directions(gradient):
        moved = direction != 0
        analytic = float(np.sum(gradient[moved] * direction[moved]))
        numeric, uncertainty = best_estimate(
            lambda distance: cost_at(distance * direction),  # noqa: B023
            scale=max(1.0, float(np.abs(point[moved]).mean())),
            claimed=Estimate(analytic, rounding + tolerance * abs(analytic)),
            only_step=step,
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
