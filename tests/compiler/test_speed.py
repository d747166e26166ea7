"""Each speed rule fires, keeps NumPy's values, and can be switched off."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import minitheano as theano
import minitheano.tensor as T
from tests.helpers import compiled, run, variable_for

rng = np.random.default_rng(0)
A, B, W = rng.normal(size=(40, 3)), rng.normal(size=(3, 30)), rng.normal(size=(40, 30))
ODD = rng.choice([-0.0, 1.5, -2.0, np.nan, np.inf], size=(40, 30))

CASES = [
    ("cast_after_indexing", lambda xp, w: w.astype("int32")[2:5], W),
    ("squares_by_dot", lambda xp, w: (w.T[::2] ** 2).sum(), W),
    ("mask_by_bits", lambda xp, w, v: xp.where(w > 0, v, 0), W, ODD),
    ("mask_by_bits", lambda xp, w, v: xp.where(w[0] > 0, 0, v.T.T), W, ODD.astype("float32")),
    ("scale_inside", lambda xp, a, b, w: w - 0.1 * xp.dot(a, b), A, B, W),
    ("scale_inside", lambda xp, a, b, w: 0.1 * (xp.dot(a, b) + 3 * w), A, B, ODD),
    ("scale_inside", lambda xp, a, b, c: xp.dot(b.T, a.T) * c, A, B, np.array(np.inf)),
]


def fired(f):
    return {rewrite.rule for rewrite in f.rewrites}


@pytest.mark.parametrize("case", CASES)
def test_a_rule_keeps_the_value(case):
    rule, build, *arrays = case
    inputs = [variable_for(array) for array in arrays]
    fast = compiled(inputs, build(T, *inputs))
    plain = compiled(inputs, build(T, *inputs), mode=theano.Mode().excluding(rule))
    assert rule in fired(fast) - fired(plain)
    got, want = fast(*arrays), build(np, *arrays)
    assert got.dtype == want.dtype
    assert_allclose(got, want, atol=1e-14)
    assert_array_equal(np.signbit(got), np.signbit(want))


def test_a_scalar_is_scattered_without_being_stretched():
    x = T.dvector("x")
    f = theano.function([x], T.grad(x[[0, 0, 1, 0]].mean(), x))
    assert "write_a_scalar" in fired(f) and f([1, 2, 3]).tolist() == [0.75, 0.25, 0]


def test_the_gradients_of_slices_are_scattered_into_one_array():
    x = T.dvector("x")
    f = theano.function([x], T.grad((x[:2] * x[1:]).sum() + x[0], x))
    assert "scatter_into_the_sum" in fired(f) and f([1, 2, 3]).tolist() == [3, 4, 2]
    assert (f.source.count("np.zeros"), f.source.count("= add_at(")) == (1, 3)


def test_a_product_that_is_used_twice_is_made_once():
    a, b = T.dmatrices("a", "b")
    product = T.dot(a, b)
    assert "scale_inside" not in fired(theano.function([a, b], [product, 2 * product]))


def test_factors_are_not_joined_into_an_overflow():
    assert run(lambda w: 1e200 * (1e200 * w), np.zeros(2)).tolist() == [0, 0]


def test_threads_may_share_a_function_without_updates():
    x = T.dmatrix("x")
    f = theano.function([x], T.tanh(T.dot(x, W) + 1) * 2)
    batches = [rng.normal(size=(100 + k % 3, 40)) for k in range(300)]
    with ThreadPoolExecutor(4) as pool:
        for got, batch in zip(pool.map(f, batches), batches, strict=True):
            assert_allclose(got, np.tanh(batch @ W + 1) * 2)
