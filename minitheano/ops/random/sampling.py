"""`Draw`, the op behind `RandomStreams`. It takes a state, and gives the next state and the values.

To draw, it loads the state into a NumPy generator, calls one of that generator's methods, and reads
the state back. `state.py` describes how a state is packed into a vector.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from minitheano.graph.extents import Axis, Extent, axes_of
from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients, Layout
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.ops.kernels import KernelOp, with_parameters
from minitheano.ops.random.state import packed_state, restore_state
from minitheano.ops.shapes.lengths import extent_of


def draw(
    state: Array,
    *operands: Array,
    distribution: str,
    count: int,
    dtype: str,
    idle: list[Any] = [],  # noqa: B006
) -> Array:
    """Draw from `distribution`. Returns the next state, and the values.

    The first `count` operands are the distribution's parameters, and the rest are the lengths of
    the result. Making a generator costs more than a small draw, so the default argument `idle`
    keeps generators for later calls.
    """
    try:
        rng, words = idle.pop()
    except IndexError:
        rng, words = new_generator()
    # Someone who runs `f.source` by hand passes the state's `get_value()`, which is a generator.
    state = np.array(state) if isinstance(state, np.ndarray) else packed_state(state)
    words[:] = state[:-2]
    # NumPy makes normal numbers in pairs, and may hold a spare one, which `words` does not cover.
    if distribution == "normal" and state[-2]:
        restore_state(rng, state)
    parameters, size = [x[()] for x in operands[:count]], tuple(map(int, operands[count:]))
    if distribution in ("multinomial", "permutation"):
        values = draw_rows(rng, distribution, size, *parameters)
    elif distribution == "choice":
        options, replacing, *chances = parameters
        values = rng.choice(int(options), size, bool(replacing), *chances)
    else:
        values = getattr(rng, distribution)(*parameters, size=size)
    state[:-2] = words
    if distribution == "normal":  # an odd count leaves a spare number, which the state must keep
        state[-2] = (state[-2] + np.size(values)) % 2
        state.view("float64")[-1] = rng.standard_normal() if state[-2] else 0
    idle.append((rng, words))
    return state, np.asarray(values, dtype)


def new_generator() -> tuple[Any, Array]:
    """A NumPy generator, and an array on its own memory: 624 *words* of 32 bits, and a position.

    Copying a state through this array is far quicker than calling `get_state` and `set_state`.
    """
    import ctypes

    twister = np.random.MT19937(0)
    rng = np.random.RandomState(twister)
    memory: Any = (ctypes.c_uint32 * 625).from_address(twister.ctypes.state_address)
    words = np.frombuffer(memory, np.uint32)
    if not np.array_equal(words, packed_state(rng)[:-2]):
        raise RuntimeError("This NumPy lays out its Mersenne Twister in a way that we do not know.")
    return rng, words


def draw_rows(rng: Any, distribution: str, size: Any, n: Array, chances: Array = None) -> Array:
    """Draw an array of permutations or of multinomial counts, calling NumPy once for each."""
    if distribution == "permutation":
        return np.reshape([rng.permutation(n) for _ in np.ndindex(size)], (*size, n))
    if not (chances >= 0).all() or (chances.sum(-1) > 1 + 1e-5).any():
        raise ValueError("pvals must be probabilities: none negative, and a sum of at most 1.")
    # As in Theano, leave a margin where rounding could take the sum past 1.
    is_tight = (chances.sum(-1, keepdims=True) > 1) | (chances[..., -1:] < 5e-5)
    chances = np.where(is_tight, chances * (1 - 5e-5), chances).astype("float64")
    n, chances = np.broadcast_to(n, size), np.broadcast_to(chances, size + chances.shape[-1:])
    return np.reshape([rng.multinomial(n[k], chances[k]) for k in np.ndindex(size)], chances.shape)


@with_parameters
class Draw(KernelOp):
    """Its inputs are a state, the distribution's parameters, and the lengths of the result."""

    distribution: str  # a method of RandomState
    count: int  # how many parameters the distribution takes
    dtype: str

    name = "draw"
    kernel = draw

    def infer(self, state: Variable, *operands: Variable) -> list[Layout]:
        shape: list[Extent] = [extent_of(length) for length in operands[self.count :]]
        if self.distribution == "permutation":
            shape.append(extent_of(operands[0]))
        if self.distribution == "multinomial":
            shape.append(Axis(operands[1], operands[1].ndim - 1))
        return [Layout(state.dtype, axes_of(state)), Layout(self.dtype, tuple(shape))]

    def pullback(
        self, node: Apply, adjoints: Sequence[Variable | None], wanted: Sequence[bool]
    ) -> Gradients:
        """For a fixed state, a draw is a step function of its parameters, so the slope is zero.

        Uniform and normal draws are scaled outside this op, so their parameters do get gradients.
        """
        return [None] * len(node.inputs)

    def notation(self, state: str, *operands: str) -> str:
        return f"{self.distribution}({', '.join(operands[: self.count])})"
