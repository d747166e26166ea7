"""`checkpoint` changes no value and no gradient, and saves memory."""

import pickle
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose

import minitheano as theano
import minitheano.tensor as T
from minitheano.ifelse import ifelse
from minitheano.tensor.shared_randomstreams import RandomStreams

rng = np.random.default_rng(0)
X, W0 = rng.normal(size=(5, 3)), rng.normal(size=(3, 3))
TALL = rng.normal(size=(1000, 20))


def arrays_held(f):
    """The most memory that a call holds, in arrays of the size of its input."""
    tracemalloc.start()
    f(TALL)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / TALL.nbytes


def repeated(block, times):
    def fn(h):
        for _ in range(times):
            h = block(h)
        return h

    return fn


def deep_gradient(wrap, counts, layer=lambda h, W: T.tanh(h @ W)):
    """The gradients of a network with weights of its own in each layer, in blocks within blocks."""
    x, weights = T.dmatrix("x"), []

    def network(h):
        weights.append(theano.shared(np.eye(20)))
        return layer(h, weights[-1])

    for count in counts[:-1]:
        network = wrap(repeated(network, count))
    return theano.function([x], T.grad(repeated(network, counts[-1])(x).sum(), weights))


# The arguments of the blocks at each level, the values of one block, their adjoints, and two more.
@pytest.mark.parametrize(("counts", "most"), [((8, 8), 8 + 8 + 8 + 2), ((4, 4, 4), 4 * 4 + 2)])
def test_memory_is_that_of_the_arguments_and_of_one_block(counts, most):
    plain, frugal = deep_gradient(lambda fn: fn, counts), deep_gradient(theano.checkpoint, counts)
    assert_allclose(frugal(TALL), plain(TALL))
    assert arrays_held(frugal) < most and arrays_held(plain) > 60
    assert arrays_held(pickle.loads(pickle.dumps(frugal))) < most


def test_a_dropout_mask_is_drawn_again_and_not_kept():
    def gradient(wrap):
        streams = RandomStreams(1)
        return deep_gradient(
            wrap, (4, 4), lambda h, W: (h @ W) * streams.uniform(TALL.shape, dtype="float64")
        )

    plain, frugal = gradient(lambda fn: fn), gradient(theano.checkpoint)
    for _ in range(2):
        assert_allclose(frugal(TALL), plain(TALL))
    assert arrays_held(frugal) < 0.55 * arrays_held(plain)


def in_a_loop(wrap, x, W):
    step = wrap(lambda row, h: T.tanh(h @ T.exp(W) + row))
    return theano.scan(step, x, x[0])[0]


def with_two_results(wrap, x, W):
    found = wrap(lambda pair, scale: {"a": T.sin(pair[0] @ W), "b": scale * T.cos(pair[1])})(
        [x, x], scale=2
    )
    return found["a"] * found["b"]


def with_a_leak(wrap, x, W):
    inner = []
    y = wrap(lambda h: inner.append(T.tanh(h @ W)) or T.sin(inner[0]))(x)
    return y + inner[0] * T.grad(y.sum(), inner[0])


MODELS = {
    "a stable form across its end": lambda wrap, x, W: (
        T.log(wrap(lambda h: T.nnet.softmax(900 * h @ W))(x)) / 900
    ),
    "a stable form across its start": lambda wrap, x, W: (
        wrap(T.log)(T.nnet.sigmoid(900 * x @ W)) / 900
    ),
    "a rejected entry": lambda wrap, x, W: T.switch(x > 0, wrap(T.sqrt)(x), x @ W),
    "a rejected branch": lambda wrap, x, W: wrap(lambda h: ifelse(h.sum() > 99, h[99], h[0] @ W))(
        x
    ),
    "in a loop": in_a_loop,
    "around a loop": lambda wrap, x, W: wrap(lambda h: in_a_loop(lambda fn: fn, h, W))(x),
    "in a vmap": lambda wrap, x, W: theano.vmap(wrap(lambda row: T.tanh(T.tanh(row) @ W)))(x),
    "around a vmap": lambda wrap, x, W: wrap(
        theano.vmap(lambda row: T.grad(T.sin(row @ W).sum(), W))
    )(x),
    "two results": with_two_results,
    "a variable from inside": with_a_leak,
}


@pytest.mark.parametrize("model", MODELS)
def test_the_values_and_two_derivatives_stay_the_same(model):
    def results(wrap):
        x, W = T.dmatrix("x"), theano.shared(W0, "W")
        cost = (MODELS[model](wrap, x, W) ** 2).sum()
        slopes = T.grad(cost, [x, W])
        curvature = T.grad(T.sin(slopes[0]).sum(), W)
        return theano.function([x], [cost, *slopes, curvature, theano.Rop(cost, x, x)])(X)

    for ours, plain in zip(results(theano.checkpoint), results(lambda fn: fn), strict=True):
        assert_allclose(ours, plain, atol=1e-9, equal_nan=False)


def test_a_result_needs_only_what_it_is_computed_from():
    x, y, calls = T.dscalar("x"), T.dscalar("y"), theano.shared(0)
    calls.default_update = calls + 1
    guess, _ = theano.checkpoint(lambda x, y: (2 * x, calls * (x - y)))(x, y)
    assert theano.function([x], guess)(3) == 6 and calls.get_value() == 0


def test_a_block_may_read_a_sparse_matrix():
    links, h = theano.sparse.csr_from_dense(T.constant(X)), T.dmatrix("h")
    layer = theano.checkpoint(lambda h: T.sin(theano.sparse.dot(links, h)))
    assert_allclose(T.grad(layer(h).sum(), h).eval({h: W0}), X.T @ np.cos(X @ W0))


def test_what_prints_runs_once(capsys):
    x = T.dscalar("x")
    y = theano.checkpoint(lambda a: T.sin(theano.printing.Print("inside")(T.exp(a))))(x)
    theano.function([x], [y, T.grad(y, x)])(0)
    assert capsys.readouterr().out.count("inside") == 1


def test_bad_input():
    with pytest.raises(TypeError, match="takes a function"):
        theano.checkpoint(T.dvector())
