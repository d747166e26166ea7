"""A case for every op: a Hypothesis strategy for its operands, and the same thing in NumPy.

Each module here has a dict `CASES`, keyed by the op's name. `test_every_op.py` runs them.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st


@dataclass
class Case:
    """`ours(*variables)` must equal `reference(*arrays)`. Axes of length 1 are broadcastable."""

    ours: Callable
    reference: Callable
    arrays: list
    # What to differentiate numerically, for an op whose gradient is on purpose not its slope.
    slope_of: Callable | None = None


def shapes(min_dims=0, max_dims=3):
    return st.lists(st.integers(1, 3), min_size=min_dims, max_size=max_dims).map(tuple)


@st.composite
def floats(draw, shape, low=-2.0, high=2.0):
    """Random values, which land on a kink or a tie with probability zero."""
    rng = np.random.default_rng([draw(st.integers(0, 10**6)), draw(st.integers(0, 10**6))])
    dtype = draw(st.sampled_from(["float64", "float64", "float32"]))
    return np.array(rng.uniform(low, high, shape), dtype)


@st.composite
def stretching_to(draw, shape):
    """A shape that broadcasts against `shape`."""
    kept = shape[draw(st.integers(0, len(shape))) :]
    return tuple(draw(st.sampled_from([length, length, 1])) for length in kept)


def axes_of(shape):
    return st.sets(st.sampled_from(range(len(shape)))).map(tuple) if shape else st.just(())


@st.composite
def elementwise(draw, ours, reference, *ranges):
    """One operand per (low, high) range, in shapes that broadcast together."""
    shape = draw(shapes())
    own_shapes = [draw(st.just(shape) | stretching_to(shape)) for _ in ranges]
    arrays = []
    for position, (own, (low, high)) in enumerate(zip(own_shapes, ranges, strict=True)):
        array = draw(floats(own, low, high))
        arrays.append(np.array(array * (1 - 0.013 * position)))  # equal draws must not tie
    return Case(ours, reference, arrays)
