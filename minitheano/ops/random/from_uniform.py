"""Turn uniform random numbers into normal draws, or into choices among outcomes.

`MRG_RandomStreams` needs this, because its generator makes only uniform numbers. They are used in
the same order as in Theano, so that the same seed gives the same draws.

To choose an outcome, lay the probabilities end to end along the line from 0 to 1. A uniform number
then acts as a *dart*, which lands on each outcome with that outcome's probability.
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

# `uniforms(count, low)` draws a vector of `count` uniform numbers between `low` and 1.
Uniforms = Callable[[Variable, float], Variable]


def standard_normals(count: Variable, uniforms: Uniforms, truncate: bool) -> Variable:
    """`count` standard normal numbers, by the method of Box and Muller.

    Two uniform numbers give the radius and the angle of a point, whose x and y are then both
    normal. With `truncate`, a coordinate beyond ±2 is made again, with a new radius of at most 2.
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
    """For each row of the probabilities `chances`, count the darts that land on each outcome.

    `darts` has a row for each trial, and a column for each row of `chances`.
    """
    edges = cumsum(cast(chances, "float64"), axis=1)
    outcomes = (darts.dimshuffle(0, 1, "x") > edges).sum(axis=2)
    return eq(outcomes.dimshuffle(0, 1, "x"), arange(chances.shape[1])).sum(axis=0)


def pick_distinct(chances: Array, darts: Array) -> Array:
    """Each dart picks an outcome, which is then removed. The rest are rescaled to sum to 1."""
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
        # If a row sums to less than 1, a dart can land beyond its end. Such a dart is still uniform
        # over the gap, so rescale it from the gap onto the row.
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
