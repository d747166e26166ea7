"""Compare a gradient with finite differences, one direction at a time.

Along a direction d, the gradient claims that the slope of the cost is sum(gradient * d). The same
slope is the limit of (cost(x + h d) - cost(x - h d)) / 2h, which needs only values of the cost.
Those are computed in float64, whatever the model's dtype.

No one step h suits every cost. Over a large step the slope changes, or a narrow bump is missed.
Over a small step the two costs are so close that their difference is mostly rounding error. So
several steps are tried, each with an estimate of its own error.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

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
SAMPLES = 6  # how many steepest entries, random entries and random directions that check takes
STEPS = (1e-3, 1e-5, 1e-7, 1e-9, 1e-11, 1e-13)
ROUNDING = 8 * float(np.finfo("float64").eps)
SHARP = 1e-3  # an estimate with less relative error than this can vouch for a gradient


@dataclass(frozen=True)
class Row:
    """A line of the report: the slope along one direction, by `grad` and by differences."""

    variable: Variable
    tolerance: float
    error: float = 0.0  # the relative difference, less what the uncertainty can explain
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
    """`function`, but it updates nothing, downcasts its arguments, and allows unused inputs."""
    return function(
        inputs,
        outputs,
        mode=mode,
        allow_input_downcast=True,
        on_unused_input="ignore",
        no_default_updates=True,
    )


def values_of(
    outputs: list[Variable], inputs: Mapping[Variable, Any], mode: Mode | None = None
) -> dict[Variable, Array]:
    """Compute the `outputs`, given a value for each of the `inputs`."""
    return dict(zip(outputs, compiled([*inputs], outputs, mode)(*inputs.values()), strict=True))


def shifted_cost(
    cost: Variable, target: Variable, values: Mapping[Variable, Any]
) -> Callable[[Array], float]:
    """The cost in float64, as a function of an array that is added to `target`.

    If `target` is a sparse matrix, the array is added to its stored entries.
    """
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
        op = node.op
        if isinstance(op, Cast | Convert) and node.output.type.is_float:
            op = replace(op, dtype="float64")
        elif isinstance(op, Compound):
            op = op.with_inner_graph(_widened_graph)
        copy = node.rebuilt(operands) if op is node.op else node_from(node.origin, op, operands)
        new.update(zip(node.outputs, map(widened, copy.outputs), strict=True))
    return [new[output] for output in outputs]


def widened(variable: Variable) -> Variable:
    """`variable` in float64, if it is a float."""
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
    """Compare `gradient` with the slopes of the cost around `point`: one row for each direction.

    `cost_at` takes a move away from the point. If a `step` is given, no other step is tried.
    """
    # An entry that is tiny beside the largest one may be nothing but rounding error.
    largest = float(np.abs(gradient[np.isfinite(gradient)]).max(initial=0))
    rounding = 8 * float(np.finfo(gradient.dtype).eps) * largest
    for where, direction in _directions(gradient):
        moved = direction != 0
        analytic = float(np.sum(gradient[moved] * direction[moved]))
        numeric, uncertainty = _best_estimate(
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
    """The directions to try, each with its description. Most move one entry, and no other."""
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
        yield f"entry {list(map(int, index))}" if index else "its value", direction


class Estimate(NamedTuple):
    """A slope, give or take `uncertainty`. Two estimates allow each other if they overlap."""

    slope: float
    uncertainty: float

    def allows(self, other: "Estimate") -> bool:
        return abs(self.slope - other.slope) <= self.uncertainty + other.uncertainty


def _best_estimate(
    cost_at: Callable[[float], float],
    scale: float,
    claimed: Estimate,
    only_step: float | None = None,
) -> Estimate:
    """The estimate to compare with the `claimed` slope. `scale` is the size of x's entries."""
    middle, estimates = cost_at(0.0), []
    for step in STEPS if only_step is None else [only_step / scale]:
        estimate = _estimate(cost_at, middle, step * scale)
        noise = ROUNDING / step  # a tiny slope may only be rounding, where large terms cancel
        if max(abs(estimate.slope), abs(claimed.slope)) < noise:
            estimate = Estimate(estimate.slope, max(estimate.uncertainty, noise))
        if np.isfinite(estimate).all():
            estimates.append(estimate)
        if estimate.uncertainty < 1e-7 * abs(claimed.slope) and estimate.allows(claimed):
            return estimate  # no other step could say more
    if not estimates:
        return Estimate(np.nan, np.inf)

    # The least uncertain estimate can be wrong: a step that jumps over a narrow bump finds the cost
    # flat, with no sign of error. So if a precise estimate contradicts that one, and agrees with
    # the claimed slope, prefer the precise estimate.
    best = min(estimates, key=lambda estimate: estimate.uncertainty)
    for other in estimates:
        is_sharp = other.uncertainty < SHARP * abs(claimed.slope)
        if is_sharp and other.allows(claimed) and not other.allows(best):
            return other
    return best


def _estimate(cost_at: Callable[[float], float], middle: float, step: float) -> Estimate:
    """The central difference. Comparing it with that of twice the step gives its uncertainty."""
    far_left, left, right, far_right = (cost_at(k * step) for k in (-2, -1, 1, 2))
    near, far = (right - left) / (2 * step), (far_right - far_left) / (4 * step)
    # At a kink, as in abs(0), the slope jumps, and any slope between those of the sides is right.
    # Doubling the step doubles a kink's `bend`, but multiplies a smooth curve's by 4. So the smooth
    # part cancels in `jump`, which leaves the difference between the slopes of the two sides.
    bend, far_bend = right - 2 * middle + left, far_right - 2 * middle + far_left
    jump = abs(2 * bend - far_bend / 2) / step
    rounding = ROUNDING * max(abs(left), abs(right)) / step
    return Estimate(near, abs(near - far) + jump / 2 + rounding)
