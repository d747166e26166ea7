"""The ways in which Theano's classic programs put the parts together, each against NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import minitheano as theano
import minitheano.tensor as T
from minitheano.tensor.shared_randomstreams import RandomStreams
from minitheano.tensor.signal.pool import pool_2d
from tests.helpers import finite_differences
from tests.ops.cases.images import direct_conv2d


def random(*shape):
    return np.random.default_rng(shape).normal(size=shape)


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def twins(seed, count):
    """NumPy's generators for the first variables of RandomStreams(seed)."""
    seeds = np.random.RandomState(seed)
    return [np.random.RandomState(seeds.randint(2**30)) for _ in range(count)]


def test_parameters_as_slices_of_one_vector_that_an_outside_optimiser_sets():
    rows, labels = random(6, 3), np.array([0, 1, 1, 0, 1, 0])
    theta, x, y, i = theano.shared(np.zeros(8)), T.dmatrix(), T.ivector(), T.lscalar()
    p = T.nnet.softmax(T.dot(x, theta[:6].reshape((3, 2))) + theta[6:])
    cost = -T.log(p)[T.arange(y.shape[0]), y].mean()
    stored_labels = T.cast(theano.shared(labels.astype("float64")), "int32")
    batch = {x: theano.shared(rows)[i : i + 4], y: stored_labels[i : i + 4]}
    slope = theano.function([i], T.grad(cost, theta), givens=batch)

    def reference(t):
        scores = rows[1:5] @ t[:6].reshape(3, 2) + t[6:]
        return (np.log(np.exp(scores).sum(1)) - scores[range(4), labels[1:5]]).mean()

    theta.set_value(random(8), borrow=True)
    assert_allclose(slope(1), finite_differences(reference, [random(8)], 0), atol=1e-8)


def test_a_convolutional_layer_on_flat_images():
    images, filters, bias = random(2, 36), random(3, 1, 3, 3), random(3)
    x, w, b = T.dmatrix(), theano.shared(filters), theano.shared(bias)
    maps = T.nnet.conv2d(x.reshape((2, 1, 6, 6)), w, input_shape=(2, 1, 6, 6))
    h = T.tanh(pool_2d(maps, ds=(2, 2), ignore_border=True) + b.dimshuffle("x", 0, "x", "x"))

    def reference(k, c):
        maps = direct_conv2d(images.reshape(2, 1, 6, 6), k, "valid", (1, 1), True, (1, 1), 1)
        return np.tanh(maps.reshape(2, 3, 2, 2, 2, 2).max((3, 5)) + c[:, None, None]).sum()

    for k, got in enumerate(theano.function([x], T.grad(h.flatten(2).sum(), [w, b]))(images)):
        assert_allclose(got, finite_differences(reference, [filters, bias], k), atol=1e-7)


def test_a_denoising_autoencoder_with_tied_weights_and_a_default_noise_level():
    rows, weights = sigmoid(random(5, 4)), random(4, 3)
    x, level, w = T.dmatrix("x"), T.dscalar("level"), theano.shared(weights)
    kept = RandomStreams(1).binomial(size=x.shape, n=1, p=1 - level, dtype="float64")
    z = T.nnet.sigmoid(T.dot(T.nnet.sigmoid(T.dot(kept * x, w)), w.T))
    cost = -T.sum(x * T.log(z) + (1 - x) * T.log(1 - z))
    f = theano.function([x, theano.In(level, value=0.2)], T.grad(cost, w))

    def reference(v, mask):
        z = sigmoid(sigmoid(mask * rows @ v) @ v.T)
        return -np.sum(rows * np.log(z) + (1 - rows) * np.log(1 - z))

    (rng,) = twins(1, 1)
    for got, p in [(f(rows), 0.8), (f(x=rows, level=0.5), 0.5)]:
        mask = rng.binomial(1, p, rows.shape)
        assert_allclose(got, finite_differences(reference, [weights, mask], 0), atol=1e-7)


def test_a_contractive_penalty_that_broadcasts_through_reshape():
    rows, weights = random(5, 4), random(4, 3)
    w = theano.shared(weights)
    h = T.nnet.sigmoid(T.dot(rows, w))
    jacobians = T.reshape(h * (1 - h), (5, 1, 3)) * T.reshape(w, (1, 4, 3))

    def reference(v):
        h = sigmoid(rows @ v)
        return ((h * (1 - h)) ** 2 @ (v**2).sum(0)).sum()

    got = T.grad(T.sum(jacobians**2), w).eval()
    assert_allclose(got, finite_differences(reference, [weights], 0), atol=1e-8)


def test_a_persistent_gibbs_chain_whose_end_counts_as_constant():
    weights, start = random(4, 3), np.eye(2, 4)
    w, chain, stream = theano.shared(weights), theano.shared(start), RandomStreams(2)

    def sample(z):
        return stream.binomial(size=z.shape, n=1, p=T.nnet.sigmoid(z), dtype="float64")

    def step(v):
        h = sample(T.dot(v, w))
        return [h, sample(T.dot(h, w.T))]

    (_, visibles), updates = theano.scan(step, outputs_info=[None, chain], n_steps=3)
    end = visibles[-1]
    slope = T.grad(T.log(1 + T.exp(T.dot(end, w))).sum(), w, consider_constant=[end])
    updates[chain] = end
    f = theano.function([], slope, updates=updates)

    (up, down), v = twins(2, 2), start
    for _ in range(2):
        for _ in range(3):
            v = down.binomial(1, sigmoid(up.binomial(1, sigmoid(v @ weights)) @ weights.T))
        assert_allclose(f(), v.T @ sigmoid(v @ weights))


def test_a_gated_recurrence_over_padded_sentences_of_embedded_words():
    words = np.array([[1, 3], [1, 0], [2, 0]])
    mask = (words > 0).astype("float64")
    values = [random(4, 4), random(2, 4)]

    def step(lib, m, entry, h, u):
        z = entry + lib.dot(h, u)
        new = lib.tanh(z[:, :2]) / (1 + lib.exp(-z[:, 2:]))
        return m[:, None] * new + (1 - m)[:, None] * h

    def reference(table, u):
        states = [np.zeros((2, 2))]
        for m, row in zip(mask, words, strict=True):
            states.append(step(np, m, table[row], states[-1], u))
        return ((np.array(states[1:]) * mask[:, :, None]).sum(0) / mask.sum(0)[:, None]).sum()

    (table, u), x, m = map(theano.shared, values), T.lmatrix(), T.dmatrix()
    embedded = table[x.flatten()].reshape([x.shape[0], x.shape[1], 4])
    states, _ = theano.scan(
        lambda *arguments: step(T, *arguments, u),
        sequences=[m, embedded],
        outputs_info=[T.alloc(np.float64(0), x.shape[1], 2)],
        n_steps=x.shape[0],
    )
    cost = ((states * m[:, :, None]).sum(0) / m.sum(0)[:, None]).sum()
    for k, got in enumerate(theano.function([x, m], T.grad(cost, [table, u]))(words, mask)):
        assert_allclose(got, finite_differences(reference, values, k), atol=1e-8)


def test_a_tagger_with_a_learnt_first_state_and_a_softmax_at_each_step():
    sentence, tags, values = random(4, 3), [0, 2, 1, 2], [random(3), random(3, 3)]
    first, w = map(theano.shared, values)

    def step(entry, h):
        h = T.nnet.sigmoid(entry + T.dot(h, w))
        return [h, T.nnet.softmax(h)]

    def reference(h, v):
        total = 0
        for entry, tag in zip(sentence, tags, strict=True):
            h = sigmoid(entry + h @ v)
            total += np.log(np.exp(h).sum()) - h[tag]
        return total

    (_, p), _ = theano.scan(step, sentence, [first, None])
    cost = -T.log(p[:, 0, :])[T.arange(4), tags].sum()
    for k, got in enumerate(theano.function([], T.grad(cost, [first, w]))()):
        assert_allclose(got, finite_differences(reference, values, k), atol=1e-8)


@pytest.mark.parametrize("size", [0.1, 1.9])
def test_hamiltonian_moves_with_a_gradient_inside_the_loop(size):
    start = random(6, 2)
    position, stream = theano.shared(start), RandomStreams(3)

    def step(q, v, dt):
        v = v - dt * T.grad((q**2).sum() / 2, q)
        return [q + dt * v, v], {}

    speed = stream.normal(size=position.shape)
    firsts = [{"initial": position}, {"initial": speed}]
    (qs, vs), updates = theano.scan(step, None, firsts, [np.float64(size)], n_steps=3)
    gain = (position**2 + speed**2 - qs[-1] ** 2 - vs[-1] ** 2).sum(1) / 2
    accept = T.exp(gain) - stream.uniform(size=gain.shape) >= 0
    assert not updates
    moved = T.switch(accept.dimshuffle(0, "x"), qs[-1], position)
    theano.function([], [], updates=[(position, moved)])()

    normal, uniform = twins(3, 2)
    q, v = start, normal.normal(size=start.shape)
    before = (q**2 + v**2).sum(1) / 2
    for _ in range(3):
        v = v - size * q
        q = q + size * v
    is_accepted = np.exp(before - (q**2 + v**2).sum(1) / 2) >= uniform.uniform(size=6)
    assert_allclose(position.get_value(), np.where(is_accepted[:, None], q, start))


def test_a_library_finds_the_parameters_of_expressions_in_the_order_of_theano():
    """Saved lists of weights depend on it."""
    a, b, c, d = (theano.shared(0.0) for _ in range(4))
    assert theano.gof.graph.inputs([c * d, T.exp(a + b)]) == [a, b, c, d]
    assert theano.gof.graph.ancestors([d, total := a + b], blockers=[total]) == [total, d]
    assert theano.gof.graph.is_same_graph((a + b) * 2, total * 2)
    assert not theano.gof.graph.is_same_graph((a + b) * 3, total * 2)
    assert theano.scalar.upcast("int32", "float32") == "float64"


def test_relu_of_an_array_is_an_array():
    result = T.nnet.relu(np.array([-2, 3], "float32"), 0.5)
    assert (result.tolist(), result.dtype) == ([-1, 3], "float32")


@pytest.mark.parametrize("use", [lambda n: n, T.zeros, lambda n: T.ones((n, 2)).shape[1]])
def test_the_length_of_a_missing_axis_fails_only_if_it_is_used(use):
    x = T.dvector("x")
    f = theano.function([x], use(x.shape[1]))
    with pytest.raises(IndexError, match=r"x\.shape\[1\]"):
        f([1.0, 2.0])
