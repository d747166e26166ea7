"""Networks of the size that a lecture shows."""

import numpy as np

import minitheano as theano
import minitheano.tensor as T
from tests.study.subjects import Model


def weights(rng, **shapes):
    return [theano.shared(rng.uniform(-1, 1, s).round(1), name) for name, s in shapes.items()]


def halving(**options):
    """h_t = w h_(t-1) + x_t with w = 0.5, and the cost h_3."""
    x, h0, w = T.dvector("x"), T.dscalar("h0"), theano.shared(0.5, "w")
    states, _ = theano.scan(lambda x_t, h: w * h + x_t, x, h0, **options)
    return Model(states[-1], [w], {x: [1, 2, 3], h0: 4})


def rnn(steps=3, by_hand=False, **options):
    rng = np.random.default_rng(0)
    x, h0, y = T.dmatrix("x"), T.dvector("h0"), T.dvector("y")
    W, U, b = weights(rng, W=(2, 2), U=(2, 2), b=2)

    def step(x_t, h):
        return T.tanh(T.dot(x_t, W) + T.dot(h, U) + b)

    if by_hand:
        h = h0
        for t in range(steps):
            h = step(x[t], h)
            h.name = f"h_{t + 1}"
    else:
        h = theano.scan(step, x, h0, **options)[0][-1]
    values = {x: rng.uniform(-1, 1, (steps, 2)).round(1), h0: [0.5, -0.5], y: [1, 0]}
    return Model(((h - y) ** 2).sum(), [W, U, b], values)


def lstm_cell(named=True, size=2):
    rng = np.random.default_rng(0)
    x, h0, c0 = T.dvectors("x", "h0", "c0")
    params = []

    def gate(name, squash):
        shapes = {f"W_{name}": (size, size), f"U_{name}": (size, size), f"b_{name}": size}
        W, U, b = weights(rng, **shapes)
        params.extend([W, U, b])
        result = squash(T.dot(x, W) + T.dot(h0, U) + b)
        result.name = name if named else None
        return result

    i, f, o = (gate(name, T.nnet.sigmoid) for name in "ifo")
    c = f * c0 + i * gate("g", T.tanh)
    h = o * T.tanh(c)
    if named:
        c.name, h.name = "c", "h"
    return Model(h.sum(), params, {v: rng.normal(size=size) for v in (x, h0, c0)})


def named(variable, name):
    variable.name = name
    return variable


def layer_norm():
    """Like `attention`, this is one layer: its result is no scalar, and needs an upstream."""
    x = T.dmatrix("x")
    gamma, beta = weights(np.random.default_rng(0), gamma=3, beta=3)
    mu = named(x.mean(1, keepdims=True), "mu")
    sigma = named(T.sqrt(((x - mu) ** 2).mean(1, keepdims=True) + 1e-5), "sigma")
    y = named(gamma * named((x - mu) / sigma, "x_hat") + beta, "y")
    return Model(y, [x, gamma, beta], {x: [[1, 2, 4], [0, 3, 1], [2, 2, 5]]})


def attention():
    X = T.dmatrix("X")
    params = weights(np.random.default_rng(0), W_Q=(3, 2), W_K=(3, 2), W_V=(3, 3))
    Q, K, V = (named(X @ W, W.name[-1]) for W in params)
    A = named(T.nnet.softmax(named(Q @ K.T / T.sqrt(K.shape[1]), "S")), "A")
    return Model(named(A @ V, "Y"), params, {X: [[1, 0, 2], [0, 1, -1], [1, 1, 0]]})


def mlp():
    x, y = T.dmatrix("x"), T.ivector("y")
    W1, b1, W2, b2 = params = weights(np.random.default_rng(0), W1=(2, 8), b1=8, W2=(8, 2), b2=2)
    h = T.tanh(T.dot(x, W1) + b1)
    p = T.nnet.softmax(T.dot(h, W2) + b2)
    h.name, p.name = "h", "p"
    cost = -T.log(p)[T.arange(y.shape[0]), y].mean()
    return Model(cost, params, {x: [[0, 0], [0, 1], [1, 0], [1, 1]], y: [0, 1, 1, 0]})
