"""Finite differences that know how far to trust themselves.

The slope along a direction d is the limit of (cost(x + h d) - cost(x - h d)) / 2h. No one step h
suits every cost: a large one bends with the curve or jumps over a feature, and a small one drowns
in rounding. So several are tried, each with an estimate of its own error.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

STEPS = (1e-3, 1e-5, 1e-7, 1e-9, 1e-11, 1e-13)
ROUNDING = 8 * float(np.finfo("float64").eps)
SHARP = 1e-3  # an estimate with less relative error than this can vouch for a gradient


class Estimate(NamedTuple):
    slope: float
    uncertainty: float

    def allows(self, other: "Estimate") -> bool:
        return abs(self.slope - other.slope) <= self.uncertainty + other.uncertainty


def best_estimate(
    cost_at: Callable[[float], float],
    scale: float,
    claimed: Estimate,
    only_step: float | None = None,
) -> Estimate:
    """The estimate to compare with the `claimed` slope. `scale` is the size of the point."""
    middle, estimates = cost_at(0.0), []
    for step in STEPS if only_step is None else [only_step / scale]:
        estimate = _estimate(cost_at, middle, step * scale)
        noise = ROUNDING / step  # terms of the point's size may have cancelled in the cost
        if max(abs(estimate.slope), abs(claimed.slope)) < noise:
            estimate = Estimate(estimate.slope, max(estimate.uncertainty, noise))
        if np.isfinite(estimate).all():
            estimates.append(estimate)
        if estimate.uncertainty < 1e-7 * abs(claimed.slope) and estimate.allows(claimed):
            return estimate  # no other step could say more
    if not estimates:
        return Estimate(np.nan, np.inf)

    # The least uncertain estimate can be wrong: a step that jumps over a narrow bump finds the cost
    # flat, with no sign of error. So prefer a precise one that contradicts it and fits the claim.
    best = min(estimates, key=lambda estimate: estimate.uncertainty)
    for other in estimates:
        is_sharp = other.uncertainty < SHARP * abs(claimed.slope)
        if is_sharp and other.allows(claimed) and not other.allows(best):
            return other
    return best


def _estimate(cost_at: Callable[[float], float], middle: float, step: float) -> Estimate:
    far_left, left, right, far_right = (cost_at(k * step) for k in (-2, -1, 1, 2))
    near, far = (right - left) / (2 * step), (far_right - far_left) / (4 * step)
    # At a kink the slope jumps, and anything between the two sides is right.
    bend, far_bend = right - 2 * middle + left, far_right - 2 * middle + far_left
    jump = abs(2 * bend - far_bend / 2) / step
    rounding = ROUNDING * max(abs(left), abs(right)) / step
    return Estimate(near, abs(near - far) + jump / 2 + rounding)
