"""Write the files in this folder. Run it here with Theano 1.0.5, in Python 2.7 and in Python 3:

    THEANO_FLAGS=cxx=,traceback.limit=0 python make.py

The second flag keeps file names out of the pickles.

A model is a dict: its `inputs`, the `values` to give them, its `outputs`, its `updates`, and the
results that Theano computed in two calls after it was saved, which are `expected`.
"""

# ruff: noqa: B905, C408, RUF005, RUF012, UP004, UP031, UP036
import io
import pickle
import sys
import zipfile

import numpy as np
import scipy.sparse
import theano
import theano.sparse
import theano.tensor as T
from theano.ifelse import ifelse
from theano.misc import pkl_utils
from theano.sandbox.rng_mrg import MRG_RandomStreams
from theano.tensor import slinalg
from theano.tensor.nnet import bn, conv, neighbours
from theano.tensor.shared_randomstreams import RandomStreams
from theano.tensor.signal.pool import pool_2d

theano.config.optimizer = "None"  # or a convolution would need a C compiler
sys.setrecursionlimit(20000)
rng = np.random.RandomState(0)


def weights(name, *shape):
    return theano.shared(rng.uniform(-1, 1, shape), name)


def trained(inputs, values, cost, params, extra=(), updates=()):
    steps = [(p, p - 0.1 * g) for p, g in zip(params, T.grad(cost, params))]
    outputs, updates = [cost] + list(extra), steps + list(updates)
    return dict(inputs=inputs, values=values, outputs=outputs, updates=updates, params=params)


def classifier(x, features, size, params, value):
    y, W, b = T.ivector("y"), weights("W", size, 3), weights("b", 3)
    p = T.nnet.softmax(T.dot(features, W) + b)
    params = params + [W, b]
    cost = -T.mean(T.log(p)[T.arange(y.shape[0]), y]) + 0.01 * abs(W).sum() + 0.01 * (W**2).sum()
    errors = T.mean(T.neq(T.argmax(p, axis=1), y))
    return trained([x, y], [value, [0, 2]], cost, params, [errors])


def logistic():
    x = T.matrix("x")
    return classifier(x, x, 4, [], rng.rand(2, 4))


def mlp():
    x, V, c = T.matrix("x"), weights("V", 4, 5), weights("c", 5)
    model = classifier(x, T.tanh(T.dot(x, V) + c), 5, [V, c], rng.rand(2, 4))
    return dict(model, activations=[T.tanh, T.nnet.sigmoid, T.nnet.relu, T.nnet.softmax])


def lenet():
    x, K, L, c = T.matrix("x"), weights("K", 2, 1, 3, 3), weights("L", 2, 2, 2, 2), weights("c", 2)
    maps = T.nnet.conv2d(x.reshape((2, 1, 10, 10)), K, (2, 1, 10, 10), (2, 1, 3, 3))
    maps = T.tanh(pool_2d(maps, (2, 2), True) + c.dimshuffle("x", 0, "x", "x"))
    maps = T.nnet.conv2d(maps, L, border_mode="full", subsample=(2, 1), filter_flip=False)
    maps = pool_2d(maps, (2, 2), True, (1, 2), mode="average_exc_pad")
    return classifier(x, maps.flatten(2), 8, [K, L, c], rng.rand(2, 100))


def old_convolution():
    x, K, L = T.tensor4("x"), weights("K", 2, 1, 2, 3), weights("L", 1, 2, 2, 2)
    maps = conv.conv2d(conv.conv2d(x, K), L, border_mode="full")
    return trained([x], [rng.rand(2, 1, 4, 5)], T.tanh(maps).mean(), [K, L])


def autoencoder():
    x, W, b, streams = T.matrix("x"), weights("W", 4, 3), weights("b", 4), RandomStreams(1)
    noisy = streams.binomial(size=x.shape, n=1, p=0.7, dtype="float64") * x
    z = T.nnet.sigmoid(T.dot(T.nnet.sigmoid(T.dot(noisy, W)), W.T) + b)
    cost = T.mean(-T.sum(x * T.log(z) + (1 - x) * T.log(1 - z), axis=1))
    return dict(trained([x], [rng.rand(2, 4)], cost, [W, b]), streams=streams)


def rnn(truncate=-1):
    x, y = T.matrix("x"), T.ivector("y")
    U, V, W, h0 = weights("U", 2, 3), weights("V", 3, 3), weights("W", 3, 2), weights("h0", 3)

    def step(entry, h):
        h = T.tanh(T.dot(entry, U) + T.dot(h, V))
        return h, T.nnet.softmax(T.dot(h, W))[0]

    (h, p), _ = theano.scan(step, x, [h0, None], truncate_gradient=truncate)
    cost = T.nnet.categorical_crossentropy(p, y).mean() + h.sum()
    return trained([x, y], [rng.rand(4, 2), [0, 1, 1, 0]], cost, [U, V, W, h0], [h])


def truncated():
    return rnn(2)


def taps():
    x, first, a = T.vector("x"), weights("first", 3), weights("a")
    h, _ = theano.scan(
        lambda before, now, far, near: T.tanh(a * far + near * now - before),
        dict(input=x, taps=[-1, 0]),
        dict(initial=first, taps=[-3, -1]),
        go_backwards=True,
    )
    return trained([x], [rng.rand(6)], (h**2).sum(), [first, a], [h])


def chain():
    """Draws inside a loop, a shared counter, and a loop that stops early."""
    x, streams, count = T.vector("x"), RandomStreams(2), theano.shared(0, "count")
    walk, updates = theano.scan(
        lambda v: (v + streams.normal(v.shape), {count: count + 1}), None, x, n_steps=3
    )
    until = theano.scan_module.until
    powers, _ = theano.scan(lambda v: (2 * v, until(v.sum() > 9)), None, x, n_steps=50)
    outputs = [walk, powers, count + 0]
    return dict(inputs=[x], values=[[1.0, 2]], outputs=outputs, updates=list(updates.items()))


def draws():
    s, m, chances = RandomStreams(3), MRG_RandomStreams(4), T.constant(np.array([[0.2, 0.5, 0.3]]))
    outputs = [s.uniform((2,), -1, 3), s.normal((), 1, 2), s.random_integers((3,), 2, 9)]
    outputs += [s.permutation((2,), 4), s.multinomial((2,), 5, [0.3, 0.7]), s.poisson((2,), 3)]
    outputs += [m.uniform((2, 3)), m.normal((3,), nstreams=2), m.binomial((4,), p=0.4)]
    outputs += [m.multinomial(n=4, pvals=chances, nstreams=3)]
    theano.function([], outputs)()  # so that the saved states are not the first ones
    return dict(inputs=[], values=[], outputs=outputs, updates=[], streams=[s, m])


def assorted():
    A, i, f = weights("A", 3, 3), T.lvector("i"), T.fvector("f")
    grad = theano.gradient
    smooth = [A[1:, ::-1], A[i], A[i, 1:], A[:, i], A[i, i], A[None, 0, :], A[A > 0], A[i[0] :]]
    smooth += [T.set_subtensor(A[0], 2), T.inc_subtensor(A[i], 1), T.concatenate([A, A**2], 1)]
    smooth += [A.max(0), A.min(), A.std(1), A.cumsum(1), T.diag(A), T.tril(A), T.tile(A, (1, 2))]
    smooth += [T.clip(A, -0.5, 0.5), T.switch(A > 0, A, f), T.maximum(A, 0), T.nnet.relu(A)]
    smooth += [T.nnet.softplus(A), T.erf(A), T.nnet.logsoftmax(A), T.nlinalg.matrix_inverse(A)]
    smooth += [T.nlinalg.det(A), T.outer(A[0], f), T.batched_dot(A, A), T.repeat(A, 2, 0)]
    smooth += [grad.grad_clip(A, -0.1, 0.1), grad.zero_grad(A) * A, grad.grad_scale(A, 3)]
    smooth += [ifelse(i[0] > 0, A, -A), T.nnet.hard_sigmoid(A), T.nnet.elu(A), A / i[0]]
    others = [T.sort(A), T.argsort(A), A.prod(0), (A > 0).all(), (A > 0).any(1), T.eye(3), i // 2]
    others += [i / 2, i % 2, f * 2, f * i[0], T.exp(i), T.round(A), A.nonzero()[1], i & 1, f.sum()]
    cost = sum(T.sin(v).sum() for v in smooth)
    return trained([i, f], [[2, 0], np.float32([1, 2, 3])], cost, [A], smooth + others)


def normalised():
    A, g, b = weights("A", 3, 3), weights("g", 3), weights("b", 3)
    results = list(bn.batch_normalization_train(A, g, b, running_mean=b, running_var=g))
    results += [bn.batch_normalization_test(A, g, b, b, g * g)]
    results += [bn.batch_normalization(A, g, b, b, g), T.fill_diagonal(A, 2), T.extra_ops.diff(A)]
    results += [slinalg.cholesky(A.dot(A.T)), slinalg.Cholesky(False)(A.dot(A.T))]
    results += [slinalg.solve(A, b), slinalg.solve_upper_triangular(A, b)]
    return trained([], [], T.sin(results[0]).sum(), [A, g, b], results)


class Triple(theano.Op):
    __props__ = ()
    itypes = otypes = [T.dvector]

    def perform(self, node, inputs, outputs):
        outputs[0][0] = 3 * inputs[0]


class Net(object):
    """The tests have classes of these two names as well."""

    def __getstate__(self):
        x = T.vector("x")
        return x, Triple()(x * theano.shared(2.0))


def dumps(value, protocol=2):
    return pickle.dumps(value, protocol)


def with_results(model):
    stored = dumps(model)
    f = theano.function(model["inputs"], model["outputs"], updates=model["updates"])
    expected = [[np.array(v) for v in f(*model["values"])] for _ in range(2)]
    return stored + dumps(expected)


def compiled():
    model = logistic()
    rate = T.scalar("rate")
    updates = [(p, p + rate * (new - p)) for p, new in model["updates"]]
    inputs = model["inputs"] + [theano.In(rate, value=0.5)]
    f = theano.function(inputs, {"cost": model["outputs"][0]}, updates=updates, mode="FAST_RUN")
    stored = dumps([f, model["params"], model["values"]])
    costs = [f(*model["values"])["cost"], f(*model["values"], rate=2)["cost"]]
    return stored + dumps([costs, model["params"][0].get_value()])


def parameters():
    W = theano.shared(np.float32([[1, -2], [0.5, 3]]), "layer.W")
    W.tag.note, W.trainable = "kept", True
    row = theano.shared(np.ones((1, 2)), "row", broadcastable=(True, False))
    return [W, row, theano.shared(7, "count"), W, W.clone(), T.dot(row, W)]


def untranslatable():
    W, x = theano.shared(np.eye(2), "W"), T.matrix("x")
    return [W, x, T.dot(x, W), neighbours.Images2Neibs()(T.shape_padleft(x * W, 2), (1, 1)) + 1]


def sparse():
    s = theano.shared(scipy.sparse.csc_matrix([[0, 2.0], [3.0, 0]]), "s")
    return [s, theano.sparse.dot(s, s)]


def archive():
    file = io.BytesIO()
    pkl_utils.dump(parameters(), file)
    return file.getvalue()


def main():
    models = [mlp, draws]
    if sys.version_info[0] == 2:  # a graph is stored alike in both, so these are written once
        models += [logistic, lenet, old_convolution, autoencoder, rnn, truncated, taps, chain]
        models += [assorted, normalised]
    files = {make.__name__: with_results(make()) for make in models}
    for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
        files["parameters_%d" % protocol] = dumps(parameters(), protocol)
    files.update(compiled=compiled(), untranslatable=dumps(untranslatable()), archive=archive())
    files.update(own_classes=dumps(Net()), complex=dumps(theano.shared(np.array([1j]), "z")))
    files["sparse"] = dumps(sparse(), 2)
    files["node_first"] = dumps(T.basic.MaxAndArgmax([0])(theano.shared(np.array([1.0, 5, 2]))))
    with zipfile.ZipFile("python%d.zip" % sys.version_info[0], "w", zipfile.ZIP_DEFLATED) as out:
        for name in sorted(files):
            out.writestr(name, files[name])


main()
