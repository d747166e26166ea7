"""The markers of `vmap` and `checkpoint`, which change no value."""

import numpy as np
from hypothesis import strategies as st

import minitheano as theano
from minitheano.transforms.checkpointing import Recompute
from tests.ops.cases import Case, floats, shapes


@st.composite
def two_batches(draw):
    ours = theano.vmap(lambda a, b: a * b)
    return Case(ours, lambda a, b: a[:, None] * b, [draw(floats((2,))), draw(floats((2, 3)))])


@st.composite
def unary(draw, ours, reference):
    return Case(ours, reference, [draw(floats(draw(shapes())))])


CASES = {
    "vmap": two_batches(),
    "checkpoint": unary(theano.checkpoint(lambda x: x.sin().sin()), lambda x: np.sin(np.sin(x))),
    "recompute": unary(Recompute(0), lambda x: x),
}
