"""For every op, `vmap` equals a Python loop in value and gradient, for each choice of batches."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import minitheano as theano
import minitheano.tensor as T
from tests.helpers import variable_for
from tests.ops.test_every_op import CASES, tolerance, weights_like

QUICK = theano.Mode(optimizer=None)


def value_and_gradients(inputs, out, weights, mode=None):
    cost = (T.cast(out, "float64") * weights).sum()
    gradients = T.grad(cost, inputs, disconnected_inputs="ignore")
    return theano.function(inputs, [out, *gradients], on_unused_input="ignore", mode=mode)


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(CASES))
@settings(max_examples=3)
@given(data=st.data())
def test_vmap_equals_a_loop(name, data):
    case = data.draw(CASES[name])
    singles = [variable_for(array) for array in case.arrays]
    out = case.ours(*singles)
    weight = T.TensorType("float64", out.broadcastable)()
    cost = (T.cast(out, "float64") * weight).sum()
    slopes = T.grad(cost, singles, disconnected_inputs="ignore")
    one = theano.function([*singles, weight], [out, *slopes], on_unused_input="ignore", mode=QUICK)
    weights = weights_like(np.empty((3, *np.shape(case.reference(*case.arrays)))), seed=0)

    for axes in itertools.product([0, None], repeat=len(singles)):
        if 0 not in axes:
            continue
        operands = list(zip(case.arrays, axes, strict=True))
        # Examples that are scaled a little stay within the op's domain.
        examples = [
            [x if axis is None else np.array(x * scale, x.dtype) for x, axis in operands]
            for scale in (1, 0.99, 0.98)
        ]
        each = [one(*arrays, w) for arrays, w in zip(examples, weights, strict=True)]
        values, *shares = map(np.array, zip(*each, strict=True))
        want = [values, *(s if a == 0 else s.sum(0) for s, a in zip(shares, axes, strict=True))]

        arrays = [
            x if axis is None else np.array([example[k] for example in examples])
            for k, (x, axis) in enumerate(operands)
        ]
        inputs = [variable_for(array) for array in arrays]
        batch = theano.vmap(case.ours, axes)(*inputs)
        assert (batch.dtype, batch.broadcastable[1:]) == (out.dtype, out.broadcastable)
        got = value_and_gradients(inputs, batch, weights)(*arrays)
        for ours, theirs in zip(got, want, strict=True):
            assert ours.shape == theirs.shape
            assert_allclose(ours, theirs, **tolerance(ours, *arrays))
