"""L'Ecuyer and Touzin's generator MRG31k3p, for many streams at once.

The generator has two components. Each is a linear recurrence, modulo a prime near 2**31:

    x[n] = (2**22 * x[n-2] + (2**7 + 1) * x[n-3])  mod M1
    y[n] = (2**15 * y[n-1] + (2**15 + 1) * y[n-3])  mod M2

Its n-th number is x[n] - y[n], brought into the range from 1 to M1. A *stream*, in this file, reads
that sequence from a starting place of its own. Its state is six integers: the last three x, then
the last three y, newest first.

One step multiplies each half of the state by a 3 x 3 matrix. So k steps multiply it by the k-th
power of that matrix, and that is how a stream jumps ahead, and how it makes many numbers at once.
"""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from minitheano.graph.extents import axes_of
from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients, Layout
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.ops.kernels import KernelOp, with_parameters
from minitheano.ops.shapes.lengths import extent_of

M1 = 2**31 - 1
M2 = 2**31 - 21069
MOST_STEPS = 1024  # the most steps that a stream takes in one matrix product
BLOCK = 2**15  # numbers that are made at once, so that the work stays in the processor's cache


def modular_product(a: Array, b: Array) -> Array:
    """Multiply two pairs of matrices: the first pair modulo M1, and the second modulo M2.

    Each entry is a sum of three products of 31-bit numbers, so it is below 2**64, and exact in
    uint64.
    """
    product = np.einsum("cij,cjk->cik", a, b)
    for part, modulus in zip(product, (M1, M2), strict=True):
        part -= part // modulus * modulus  # NumPy computes this several times faster than %
    return product


def step_matrices() -> Array:
    """The two matrices that take one step, for x and for y.

    In each, the first row is the recurrence, and the other two rows move the older terms down.
    """
    for_x = [[0, 2**22, 2**7 + 1], [1, 0, 0], [0, 1, 0]]
    for_y = [[2**15, 0, 2**15 + 1], [1, 0, 0], [0, 1, 0]]
    return np.array([for_x, for_y], "uint64")


@cache
def jump_matrices(exponent: int) -> Array:
    """The matrices that take 2**exponent steps, by repeated squaring."""
    if exponent == 0:
        return step_matrices()
    half = jump_matrices(exponent - 1)
    return modular_product(half, half)


def as_columns(states: Array) -> Array:
    """Rearrange states from the shape (streams, 6) to (2, 3, streams), ready to be multiplied."""
    return states.T.astype("uint64", order="C").reshape(2, 3, len(states))


def spaced_states(first: Array, count: int, exponent: int) -> Array:
    """`count` states, starting at `first`, each 2**exponent steps after the one before it.

    Each round of the loop doubles the number of states, by making all those found so far jump
    ahead.
    """
    columns = as_columns(np.reshape(first, (1, 6)))
    while (found := columns.shape[2]) < count:
        further = modular_product(jump_matrices(exponent), columns[:, :, : count - found])
        columns, exponent = np.concatenate([columns, further], axis=2), exponent + 1
    return columns.reshape(6, count).T.astype("int32", order="C")


def term_weights(known: list[Array] = []) -> Array:  # noqa: B006
    """A table whose row k, multiplied by a state, gives the term that comes k + 1 steps later.

    The default argument `known` caches the table. With `@cache`, `f.source` could not print this
    code.
    """
    if not known:
        power = step_matrices()
        rows = power[:, :1]
        while rows.shape[1] < MOST_STEPS:
            rows = np.concatenate([rows, modular_product(rows, power)], axis=1)
            power = modular_product(power, power)
        known.append(rows)
    return known[0]


def advance_streams(states: Array, out: Array) -> None:
    """Fill column k of `out` with numbers from stream k, and advance row k of `states` to match."""
    columns = as_columns(states)
    steps = min(MOST_STEPS, max(1, BLOCK // len(states)))
    for start in range(0, len(out), steps):
        block = out[start : start + steps]
        terms = modular_product(term_weights()[:, : len(block)], columns)
        x, y = terms.astype("int32")
        numbers = x - y
        numbers += (numbers <= 0) * np.int32(M1)
        block[...] = unit_interval(numbers, out.dtype)
        newest = terms[:, :-4:-1]
        columns = np.concatenate([newest, columns[:, : 3 - newest.shape[1]]], axis=1)
    states[...] = columns.reshape(6, -1).T


def step_streams(states: Array, new_states: Array, out: Array) -> None:
    """A quicker `advance_streams` for one number per stream, which uses the recurrence directly."""
    x = states[:, 1].astype("int64") * 2**22 + states[:, 2].astype("int64") * (2**7 + 1)
    y = (states[:, 3].astype("int64") + states[:, 5]) * 2**15 + states[:, 5]
    x -= x // M1 * M1
    y -= y // M2 * M2
    new_states.reshape(-1)[1:] = states.reshape(-1)[:-1]  # each term moves one place along
    new_states[:, 0], new_states[:, 3] = x, y
    numbers = (x - y).astype("int32")
    numbers += (numbers <= 0) * np.int32(M1)
    out[...] = unit_interval(numbers, out.dtype)


def unit_interval(numbers: Array, dtype: Array) -> Array:
    """Scale integers from 1 .. M1 to floats between 0 and 1, so that none rounds to 0 or to 1."""
    if dtype == np.float16:
        return (numbers % 2**15 + 1) * (2.0**-15 - 2.0**-24)
    return numbers * (2.0**-31 - 2.0**-55 if dtype == np.float32 else 2.0**-31)


def mrg_uniform(states: Array, *lengths: Array, dtype: str) -> Array:
    """The next states, and uniform numbers. With n streams, entry i comes from stream i mod n."""
    shape = tuple(map(int, lengths))
    if states.shape[1] != 6 or len(states) == 0:
        raise ValueError(f"An MRG state has a row of 6 for each stream, not shape {states.shape}.")
    values, new_states = np.empty(shape, dtype), states.copy()
    rounds, extra = divmod(math.prod(shape), len(states))
    flat, whole = values.reshape(-1), rounds * len(states)
    if rounds == 1:
        step_streams(states, new_states, flat[:whole])
    elif rounds:
        advance_streams(new_states, flat[:whole].reshape(rounds, -1))
    if extra:
        step_streams(new_states[:extra].copy(), new_states[:extra], flat[whole:])
    return new_states, values


@with_parameters
class MRGUniform(KernelOp):
    """Takes the states of the streams and a shape. Gives the next states, and uniform numbers."""

    dtype: str

    name = "mrg_uniform"
    kernel = mrg_uniform

    def infer(self, states: Variable, *lengths: Variable) -> list[Layout]:
        shape = tuple(map(extent_of, lengths))
        return [Layout(states.dtype, axes_of(states)), Layout(self.dtype, shape)]

    def pullback(
        self, node: Apply, adjoints: Sequence[Variable | None], wanted: Sequence[bool]
    ) -> Gradients:
        """No input gets a share, because all of them are integers."""
        return []

    def notation(self, states: str, *lengths: str) -> str:
        return "uniform()"
