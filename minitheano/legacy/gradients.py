"""Rarer functions of `theano.gradient`: a backward pass in stages, and finite differences."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from minitheano.autodiff.grad import grad
from minitheano.graph.indexing import Subtensor
from minitheano.graph.types import Array, Operand
from minitheano.graph.variables import Variable
from minitheano.ops.arguments import listed
from minitheano.ops.elementwise.arithmetic import add
from minitheano.ops.traits import made_from


def subgraph_grad(
    wrt: list[Variable],
    end: list[Variable],
    start: Mapping[Variable, Operand] | None = None,
    cost: Variable | None = None,
    details: bool = False,
) -> tuple[Any, ...]:
    """One stage of a backward pass: from a `cost` and the adjoints in `start`, as far as `end`.

    Returns two lists: the gradients by `wrt`, and those by `end`. The second list can be the
    `start` of the next stage. With `details`, two more lists follow: the part of the gradients that
    comes from `start`, and the part that comes from `cost`. Each covers `wrt` and then `end`.
    """
    if start is None and cost is None:
        raise TypeError("subgraph_grad needs a cost, or start.")
    targets = [*wrt, *end]
    from_start = None if start is None else grad(None, targets, end, "ignore", known_grads=start)
    from_cost = None if cost is None else grad(cost, targets, end, "ignore")
    parts = [part for part in (from_start, from_cost) if part is not None]
    totals = list(map(add, *parts))
    results = totals[: len(wrt)], totals[len(wrt) :]
    return (*results, from_start, from_cost) if details else results


def sparse_grad(var: Variable) -> Variable:
    """Return `var`, which must be some rows `w[indices]` of a matrix.

    In Theano this asked for a sparse gradient of w. Ours is dense, with the same values.
    """
    if not made_from(var, Subtensor):
        raise TypeError(f"sparse_grad takes rows of a matrix, as in w[indices], not {var}.")
    return var


class numeric_grad:
    """Estimates the gradient of the Python function `f` at the arrays `pt`, and stores it as `gf`.

    For each entry x, the estimate is (f(x + eps) - f(x)) / eps. Theano needed `out_type` only for
    complex results, which minitheano does not have.
    """

    STEPS = {"float64": 1e-7, "float32": 3e-4, "float16": 1e-1}  # noqa: RUF012

    def __init__(
        self, f: Callable[..., Any], pt: Any, eps: float | None = None, out_type: Any = None
    ) -> None:
        points = list(map(np.array, listed(pt)))
        if others := [p.dtype.name for p in points if p.dtype.name not in self.STEPS]:
            raise TypeError(f"numeric_grad takes arrays of floats, not of {others[0]}.")
        step = max(self.STEPS[point.dtype.name] for point in points) if eps is None else eps
        points = [point.astype(np.result_type(*points)) for point in points]
        here = f(*map(np.copy, points))
        slopes = list(map(np.empty_like, points))
        for k, slope in enumerate(slopes):
            for index in np.ndindex(slope.shape):
                moved = list(map(np.copy, points))
                moved[k][index] += step
                slope[index] = (f(*moved) - here) / step
        self.gf: Any = slopes if isinstance(pt, list | tuple) else slopes[0]

    @staticmethod
    def abs_rel_err(a: Array, b: Array) -> tuple[Array, Array]:
        """The absolute and the relative difference, entry by entry."""
        difference = np.asarray(abs(a - b))
        return difference, np.asarray(difference / np.maximum(abs(a) + abs(b), 1e-8))

    def abs_rel_errors(self, g_pt: Sequence[Array]) -> list[tuple[Array, Array]]:
        """`abs_rel_err` between each of the gradients `g_pt` and its estimate."""
        given, own = ([np.shape(g) for g in gradients] for gradients in (g_pt, self.gf))
        if given != own:
            raise ValueError(f"The gradients must have the shapes {own}, but have {given}.")
        return list(map(self.abs_rel_err, g_pt, self.gf))

    def max_err(self, g_pt: Sequence[Array], abs_tol: float, rel_tol: float) -> tuple[Any, ...]:
        """Find the entry of the gradients `g_pt` that is furthest outside both tolerances.

        Returns the number of its array, its position in the flattened array, its absolute error and
        its relative error.
        """
        entries = [
            (k, position, *pair)
            for k, (absolute, relative) in enumerate(self.abs_rel_errors(g_pt))
            for position, pair in enumerate(zip(absolute.flat, relative.flat, strict=True))
        ]
        if not np.isfinite(entries).all():
            raise ValueError("A gradient or its estimate is not finite.")
        return max(entries, key=lambda entry: min(entry[2] / abs_tol, entry[3] / rel_tol))
