"""Turn uniform random numbers into draws from other distributions.

Which number goes where is as in Theano, so that the same seed gives the same draws.
"""

import math
from collections.abc import Callable

import numpy as np

from minitheano.graph.arithmetic import eq, log
from minitheano.graph.elementwise import cast
from minitheano.graph.extents import Axis
from minitheano.graph.op import Layout
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.ops.elementwise.functions import cos, sin, sqrt
from minitheano.ops.kernels import KernelOp
from minitheano.ops.reductions.running import cumsum
from minitheano.ops.shapes.creation import arange
from minitheano.ops.shapes.joining import concatenate

# Draws a vector of so many uniform numbers, between the given lower end and 1.
Uniforms = Callable[[Variable, float], Variable]


def standard_normals(count: Variable, uniforms: Uniforms, truncate: bool) -> Variable:
    """Box and Muller's method: a point with a random radius and angle has normal coordinates.

    With `truncate`, a coordinate beyond 2 is made again, with a radius of at most 2.
    """
    pairs = (count + 1) // 2
    u = uniforms(2 * pairs, 0.0)
    radius, angle = _radius(u[:pairs]), 2 * math.pi * u[pairs:]
    directions = [cos(angle), sin(angle)]
    parts = [radius * direction for direction in directions]
    if truncate:
        kept = [part[abs(part) <= 2] for part in parts]
        xs, ys = (d[abs(part) > 2] for d, part in zip(directions, parts, strict=True))
        split = xs.shape[0]
        shorter = _radius(uniforms(split + ys.shape[0], math.exp(-2)))
        parts = [kept[0], shorter[:split] * xs, kept[1], shorter[split:] * ys]
    return concatenate(parts)[:count]


def _radius(u: Variable) -> Variable:
    return sqrt(-2.0 * log(u))


def count_hits(chances: Variable, darts: Variable) -> Variable:
    """Lay a row's chances end to end from 0, and count the darts that land on each.

    `darts` has a row for each trial, and a column for each row of `chances`.
    """
    edges = cumsum(cast(chances, "float64"), axis=1)
    outcomes = (darts.dimshuffle(0, 1, "x") > edges).sum(axis=2)
    return eq(outcomes.dimshuffle(0, 1, "x"), arange(chances.shape[1])).sum(axis=0)


def pick_distinct(chances: Array, darts: Array) -> Array:
    """Each dart picks an outcome, which then leaves its row. The others share its chance."""
    if not (chances >= 0).all():
        raise ValueError("p must be probabilities, but one is negative or NaN.")
    if (np.count_nonzero(chances, axis=1) < len(darts)).any():
        raise ValueError(f"A row of p has fewer than {len(darts)} possible outcomes to pick.")
    chances = chances.astype(np.result_type(chances, "float32"))
    picked = np.empty(darts.shape[::-1], "int64")
    for turn, dart in enumerate(darts):
        if turn:
            chances[np.arange(len(chances)), picked[:, turn - 1]] = 0
            chances /= chances.sum(axis=1, keepdims=True)
        edges = chances.cumsum(axis=1, dtype="float64")
        # A dart past the last edge is uniform over what lies beyond. Scale it back onto the row.
        total, dart = edges[:, -1], dart.astype("float64")
        missed = dart >= total
        dart[missed] = (dart - total)[missed] / (1 - total[missed]) * total[missed]
        picked[:, turn] = (edges > dart[:, None]).argmax(axis=1)
    return picked


class PickDistinct(KernelOp):
    """Sampling without replacement. `darts` is laid out as for `count_hits`."""

    name = "pick_distinct"
    kernel = pick_distinct

    def infer(self, chances: Variable, darts: Variable) -> Layout:
        return Layout("int64", (Axis(darts, 1), Axis(darts, 0)))
