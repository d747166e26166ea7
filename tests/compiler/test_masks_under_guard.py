"""`NanGuardMode` lets a constant -inf mask a softmax, and still catches every other infinity."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import minitheano as theano
import minitheano.tensor as T
from minitheano.compile import NanGuardMode
from minitheano.ifelse import ifelse

MASK = np.array([[0, -np.inf], [0, 0]])


def causal(z):
    return T.where(T.tri(z.shape[0], dtype="bool"), z, -np.inf)


@pytest.mark.parametrize("optimizer", ["fast_run", None])
@pytest.mark.parametrize(
    "masked",
    [
        causal,
        lambda z: (z + MASK).reshape(z.shape) / 2,
        lambda z: z + T.triu(T.fill(z, -np.inf), 1),
        lambda z: T.set_subtensor(z[0, 1], -np.inf),
        lambda z: ifelse(z[0, 0] > 0, causal(z), z),
        lambda z: theano.map(lambda k: k * causal(z), T.ones(2))[0][-1],
    ],
)
def test_a_mask_is_accepted(masked, optimizer):
    z = T.dmatrix("z")
    p = T.nnet.softmax(masked(z))
    cost = T.nnet.categorical_crossentropy(p, [0, 1]).sum()
    f = theano.function([z], [p, T.grad(cost, z)], mode=NanGuardMode(optimizer=optimizer))
    assert_allclose(f(np.ones((2, 2)))[0], [[1, 0], [0.5, 0.5]])


@pytest.mark.parametrize(
    ("write", "found"),
    [
        (lambda z: T.nnet.softmax(T.log(z - 1) + MASK), "log.* gave an infinity"),
        (lambda z: T.nnet.softmax(z - np.inf), "softmax.* gave NaN"),
        (lambda z: T.nnet.softmax(z - MASK), "gave an infinity"),
        (lambda z: T.nnet.softmax(causal(z) * 1e11), "gave a number beyond"),
        (lambda z: causal(z).sum(), "sum.* gave an infinity"),
    ],
)
def test_other_faults_are_still_caught(write, found):
    z = T.dmatrix("z")
    with pytest.raises(AssertionError, match=found):
        theano.function([z], write(z), mode=NanGuardMode())(np.ones((2, 2)))
