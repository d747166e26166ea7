"""Training steps that are written in Theano's API, and can be timed on any engine that has it.

Usage: python workloads.py ENGINE [WORKLOAD ...]      ENGINE: theano | pytensor | minitheano

Prints one JSON object, with these measures for each workload:

    compile_ms  the time inside scan, grad and function, plus the extra time of the first call
    step_us     the time of one step, in microseconds
    cost5       the cost that the fifth step returns
    peak_mb     the most memory that the process has held so far

For float32, add floatX=float32 to THEANO_FLAGS or PYTENSOR_FLAGS. Runs on Python 3.8 and later.
"""

import importlib
import json
import os
import resource
import sys
import time

import numpy as np


class Engine:
    """One framework, with the names that PyTensor moved put back where Theano has them."""

    def __init__(self, name):
        self.name = name
        self.th = importlib.import_module(name)
        self.T = self.module("tensor")
        self.compiling = 0.0
        self.grad, self.function = self.timed("grad"), self.timed("function")
        self.scan = self.timed("scan")

    def module(self, path):
        return importlib.import_module(f"{self.name}.{path}")

    def timed(self, name):
        def call(*args, **options):
            start = time.perf_counter()
            result = getattr(self.th, name)(*args, **options)
            self.compiling += time.perf_counter() - start
            return result

        return call

    def floats(self, array):
        return np.asarray(array, self.th.config.floatX)

    def shared(self, array, **options):
        return self.th.shared(self.floats(array), **options)

    def weights(self, *shapes):
        rng = np.random.RandomState(1)
        return [self.shared(0.1 * rng.randn(*shape)) for shape in shapes]

    def streams(self, seed):
        if self.name == "pytensor":
            return self.T.random.RandomStream(seed)
        return self.module("sandbox.rng_mrg").MRG_RandomStreams(seed)

    def coins(self, streams, p):
        if self.name == "pytensor":
            return streams.bernoulli(p).astype(p.dtype)
        return streams.binomial(p.shape, p=p, dtype=p.dtype)

    def softmax(self, z):
        if self.name == "pytensor":
            return self.T.special.softmax(z, axis=-1)
        return self.T.nnet.softmax(z)

    def sgd(self, cost, params, rate):
        return [(p, p - rate * g) for p, g in zip(params, self.grad(cost, params))]

    def adam(self, cost, params):
        t = self.shared(0.0)
        rate = 0.001 * self.T.sqrt(1 - 0.999 ** (t + 1)) / (1 - 0.9 ** (t + 1))
        updates = [(t, t + 1)]
        for p, g in zip(params, self.grad(cost, params)):
            m, v = self.shared(p.get_value() * 0), self.shared(p.get_value() * 0)
            m1, v1 = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g**2
            updates += [(m, m1), (v, v1), (p, p - rate * m1 / (self.T.sqrt(v1) + 1e-8))]
        return updates

    def nll(self, z, y):
        T = self.T
        return -T.mean(T.log(self.softmax(z))[T.arange(y.shape[0]), y])

    def minibatch_step(self, x, y, cost, updates, rows, columns, classes, batch):
        rng, T = np.random.RandomState(0), self.T
        xs = self.shared(rng.rand(rows, columns), borrow=True)
        ys = T.cast(self.shared(rng.randint(classes, size=rows).astype("float64")), "int32")
        i = T.lscalar()
        window = slice(i * batch, (i + 1) * batch)
        f = self.function([i], cost, updates=updates, givens={x: xs[window], y: ys[window]})
        return lambda k: f(k % (rows // batch))


def softmax_regression(e, rows, columns, classes, batch):
    x, y = e.T.matrix(), e.T.ivector()
    W, b = e.shared(np.zeros((columns, classes))), e.shared(np.zeros(classes))
    cost = e.nll(e.T.dot(x, W) + b, y)
    return e.minibatch_step(x, y, cost, e.sgd(cost, [W, b], 0.13), rows, columns, classes, batch)


def seg(e):
    return softmax_regression(e, 6, 2, 2, 1)


def mnist(e):
    return softmax_regression(e, 49800, 784, 10, 600)


def random784(e):
    rng, T = np.random.RandomState(0), e.T
    X, Y = e.floats(rng.randn(400, 784)), rng.randint(size=400, low=0, high=2).astype("int8")
    x, y = T.matrix(), T.vector()
    w, b = e.shared(rng.randn(784)), e.shared(0.0)
    p = 1 / (1 + T.exp(-T.dot(x, w) - b))
    xent = -y * T.log(p) - (1 - y) * T.log(1 - p)
    cost = xent.mean() + 0.01 * (w**2).sum()
    f = e.function([x, y], [p > 0.5, xent], updates=e.sgd(cost, [w, b], 0.1))
    return lambda k: f(X, Y)[1].mean()


def mlp(e):
    rng, T = np.random.RandomState(1), e.T
    x, y = T.matrix(), T.ivector()
    W1, b1 = e.shared(rng.uniform(-0.07, 0.07, (784, 500))), e.shared(np.zeros(500))
    W2, b2 = e.shared(np.zeros((500, 10))), e.shared(np.zeros(10))
    cost = e.nll(T.dot(T.tanh(T.dot(x, W1) + b1), W2) + b2, y)
    cost += 1e-4 * ((W1**2).sum() + (W2**2).sum())
    return e.minibatch_step(x, y, cost, e.sgd(cost, [W1, b1, W2, b2], 0.01), 10000, 784, 10, 20)


def rmsprop(e):
    rng, T = np.random.RandomState(1), e.T
    x, y = T.matrix(), T.ivector()
    params = [e.shared(0.01 * rng.randn(*s)) for s in [(784, 625), (625, 625), (625, 10)]]
    h = T.maximum(T.dot(T.maximum(T.dot(x, params[0]), 0.0), params[1]), 0.0)
    cost, updates = e.nll(T.dot(h, params[2]), y), []
    for p, g in zip(params, e.grad(cost, params)):
        acc = e.shared(p.get_value() * 0.0)
        new = 0.9 * acc + 0.1 * g**2
        updates += [(acc, new), (p, p - 0.001 * g / T.sqrt(new + 1e-6))]
    return e.minibatch_step(x, y, cost, updates, 10240, 784, 10, 128)


def lenet(e):
    rng, T = np.random.RandomState(1), e.T
    pool_2d = e.module("tensor.signal.pool").pool_2d
    x, y = T.matrix(), T.ivector()
    shapes = [(20, 1, 5, 5), (50, 20, 5, 5), (800, 500), (500, 10)]
    W = [e.shared(rng.uniform(-0.05, 0.05, s)) for s in shapes]
    b = [e.shared(np.zeros(n)) for n in (20, 50, 500, 10)]
    h = x.reshape((500, 1, 28, 28))
    for k in (0, 1):
        h = pool_2d(T.nnet.conv2d(h, W[k]), (2, 2), ignore_border=True)
        h = T.tanh(h + b[k].dimshuffle("x", 0, "x", "x"))
    cost = e.nll(T.dot(T.tanh(T.dot(h.flatten(2), W[2]) + b[2]), W[3]) + b[3], y)
    return e.minibatch_step(x, y, cost, e.sgd(cost, W + b, 0.1), 2000, 784, 10, 500)


def rnn(e):
    rng, T = np.random.RandomState(1), e.T
    X, Y = e.floats(rng.randn(50, 16, 32)), rng.randint(10, size=16).astype("int32")
    x, y = T.tensor3(), T.ivector()
    U, W, V = [e.shared(0.1 * rng.randn(*s)) for s in [(32, 64), (64, 64), (64, 10)]]
    hs, _ = e.scan(
        lambda x_t, h: T.tanh(T.dot(x_t, U) + T.dot(h, W)),
        sequences=x,
        outputs_info=T.zeros((x.shape[1], 64)),
    )
    cost = e.nll(T.dot(hs[-1], V), y)
    f = e.function([x, y], cost, updates=e.sgd(cost, [U, W, V], 0.01))
    return lambda k: f(X, Y)


def embedding(e):
    """Word vectors: a step reads and writes 64 rows of a table of 200,000."""
    rng, T = np.random.RandomState(1), e.T
    table, words = e.shared(0.1 * rng.randn(200000, 64)), T.ivector()
    rows = table[words]
    cost = -T.log(1 / (1 + T.exp(-(rows[:32] * rows[32:]).sum(axis=1)))).mean()
    f = e.function(
        [words], cost, updates=[(table, T.inc_subtensor(rows, -0.1 * e.grad(cost, rows)))]
    )
    batches = rng.randint(200000, size=(100, 64)).astype("int32")
    return lambda k: f(batches[k % 100])


def gibbs(e):
    """A restricted Boltzmann machine: five steps of sampling in a loop."""
    rng, T, streams = np.random.RandomState(1), e.T, e.streams(1)
    W, data = e.shared(0.1 * rng.randn(784, 100)), e.shared(rng.rand(20, 784) > 0.5)

    def sigmoid(z):
        return 1 / (1 + T.exp(-z))

    def step(v):
        return e.coins(streams, sigmoid(T.dot(e.coins(streams, sigmoid(T.dot(v, W))), W.T)))

    chain, updates = e.scan(step, outputs_info=data, n_steps=5)
    real, dreamt = [-T.log1p(T.exp(T.dot(v, W))).sum(axis=1).mean() for v in (data, chain[-1])]
    updates[W] = W - 0.01 * e.grad(real - dreamt, W, consider_constant=[chain])
    f = e.function([], real, updates=updates)
    return lambda k: f()


def lstm(e):
    rng, T = np.random.RandomState(1), e.T
    X, Y = e.floats(rng.randn(40, 16, 32)), rng.randint(10, size=16).astype("int32")
    x, y = T.tensor3(), T.ivector()
    U, W, V = [e.shared(0.1 * rng.randn(*s)) for s in [(32, 256), (64, 256), (64, 10)]]

    def step(x_t, h, c):
        z = x_t + T.dot(h, W)
        i, f, o = [1 / (1 + T.exp(-z[:, 64 * k : 64 * (k + 1)])) for k in range(3)]
        c = f * c + i * T.tanh(z[:, 192:])
        return o * T.tanh(c), c

    zeros = T.zeros((x.shape[1], 64))
    (hs, _), _ = e.scan(step, sequences=T.dot(x, U), outputs_info=[zeros, zeros])
    cost = e.nll(T.dot(hs.mean(axis=0), V), y)
    f = e.function([x, y], cost, updates=e.sgd(cost, [U, W, V], 0.01))
    return lambda k: f(X, Y)


def transformer(e):
    """Two blocks of causal attention, trained by Adam."""
    T, (B, L, D, H, V) = e.T, (16, 32, 64, 4, 65)
    tokens = np.random.RandomState(0).randint(V, size=(B, L + 1))
    x, y = T.lmatrix(), T.lvector()
    block = [(D, 3 * D), (D, D), (D, 4 * D), (4 * D, D)]
    E, P, head, *rest = params = e.weights((V, D), (L, D), (D, V), *block, *block)
    future = e.floats(np.triu(np.full((L, L), -1e9), 1))

    def norm(h):
        return (h - h.mean(axis=-1, keepdims=True)) / T.sqrt(h.var(axis=-1, keepdims=True) + 1e-5)

    def heads(a):
        return a.reshape((B, L, H, D // H)).dimshuffle(0, 2, 1, 3).reshape((B * H, L, D // H))

    h = E[x] + P
    for A, Z, U, W in (rest[:4], rest[4:]):
        qkv = T.dot(norm(h), A)
        q, k, v = [heads(qkv[:, :, i * D : (i + 1) * D]) for i in range(3)]
        scores = T.batched_dot(q, k.dimshuffle(0, 2, 1)) / 4 + future
        mixed = T.batched_dot(e.softmax(scores.reshape((-1, L))).reshape((B * H, L, L)), v)
        h += T.dot(mixed.reshape((B, H, L, D // H)).dimshuffle(0, 2, 1, 3).reshape((B, L, D)), Z)
        u = T.dot(norm(h), U)
        h += T.dot(0.5 * u * (1 + T.tanh(0.7978845608 * (u + 0.044715 * u**3))), W)
    cost = e.nll(T.dot(norm(h), head).reshape((-1, V)), y)
    f = e.function([x, y], cost, updates=e.adam(cost, params))
    return lambda k: f(tokens[:, :-1], tokens[:, 1:].ravel())


def crf(e):
    """A conditional random field: a loop of 49 steps over arrays of 9 by 9."""
    T, rng = e.T, np.random.RandomState(0)
    X, Y = e.floats(rng.randn(50, 30)), rng.randint(9, size=50)
    x, y = T.matrix(), T.lvector()
    W, A = params = e.weights((30, 9), (9, 9))
    scores = T.dot(x, W)

    def step(s, alpha):
        z = alpha.dimshuffle(0, "x") + A + s
        top = z.max(axis=0)
        return top + T.log(T.exp(z - top).sum(axis=0))

    alphas, _ = e.scan(step, sequences=scores[1:], outputs_info=scores[0])
    cost = T.log(T.exp(alphas[-1]).sum()) - scores[T.arange(50), y].sum() - A[y[:-1], y[1:]].sum()
    f = e.function([x, y], cost, updates=e.sgd(cost, params, 0.001))
    return lambda k: f(X, Y)


def gaussian_process(e):
    """The marginal likelihood of 200 points, through a Cholesky factor."""
    T, rng = e.T, np.random.RandomState(0)
    linear = e.module("tensor.slinalg")
    X, y = e.floats(rng.randn(200, 5)), e.floats(rng.randn(200))
    scales, noise = params = [e.shared(np.zeros(5)), e.shared(0.0)]
    z = X * T.exp(scales)
    K = T.exp(-((z[:, None, :] - z[None, :, :]) ** 2).sum(axis=2)) + T.exp(noise) * T.eye(200)
    L = linear.cholesky(K)
    cost = (linear.solve(L, y) ** 2).sum() / 2 + T.log(T.diag(L)).sum()
    f = e.function([], cost, updates=e.sgd(cost, params, 0.001))
    return lambda k: f()


def newton(e):
    """The Hessian of a logistic regression with 100 weights."""
    T, rng = e.T, np.random.RandomState(0)
    X, y = e.floats(rng.randn(500, 100)), e.floats(rng.rand(500) > 0.5)
    w = T.vector()
    z = T.dot(X, w)
    cost = (T.log1p(T.exp(z)) - y * z).sum()
    f = e.function([w], e.module("gradient").hessian(cost, w))
    at = e.floats(0.1 * rng.randn(100))
    return lambda k: f(at).trace()


def factorisation(e):
    """Plain gradient descent on two tables, of which a step looks up 256 rows each."""
    T, rng = e.T, np.random.RandomState(0)
    users, items, stars = (
        rng.randint(50000, size=256),
        rng.randint(20000, size=256),
        e.floats(rng.rand(256)),
    )
    u, i, r = T.lvector(), T.lvector(), T.vector()
    U, V = params = e.weights((50000, 32), (20000, 32))
    cost = (((U[u] * V[i]).sum(axis=1) - r) ** 2).mean()
    f = e.function([u, i, r], cost, updates=e.sgd(cost, params, 0.1))
    return lambda k: f(users, items, stars)


def row_writes(e):
    """A loop of 200 steps, each of which adds to one row of a table of 50,000."""
    T, rng = e.T, np.random.RandomState(0)
    rows, changes = rng.randint(50000, size=200), e.floats(rng.randn(200, 50))
    k, change, (table,) = T.lvector(), T.matrix(), e.weights((50000, 50))
    _, updates = e.scan(
        lambda i, row: {table: T.inc_subtensor(table[i], row)}, sequences=[k, change]
    )
    f = e.function([k, change], table[k].sum(), updates=updates)
    return lambda _: f(rows, changes)


STEPS = [seg, random784, mnist, mlp, rmsprop, lenet, rnn, lstm, gibbs, embedding]
STEPS += [transformer, crf, gaussian_process, newton, factorisation, row_writes]
WORKLOADS = {f.__name__: f for f in STEPS}


def turns(seconds=1.0):
    """Yields whenever a block is to be timed. Under compare.py, each line of input is a turn."""
    if os.environ.get("TAKE_TURNS"):
        print("waiting", flush=True)
        for _ in sys.stdin:
            yield
            print("waiting", flush=True)
    else:
        count, end = 0, time.perf_counter() + seconds
        while count < 3 or time.perf_counter() < end:
            count += 1
            yield


def microseconds(step):
    """The time of one step: its mean in each block of 20 ms or more, and the median of those."""
    blocks, k = [], 5
    for _ in turns():
        step(k)  # refill the CPU's caches after another engine's turn
        k += 1
        start, first = time.perf_counter(), k
        while time.perf_counter() - start < 0.02:
            step(k)
            k += 1
        blocks.append((time.perf_counter() - start) / (k - first))
    return 1e6 * float(np.median(blocks))


def peak_megabytes():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return round(peak / (2**20 if sys.platform == "darwin" else 2**10), 1)


def measure(step, compiling=0.0):
    start = time.perf_counter()
    step(0)
    first = time.perf_counter() - start
    cost = [float(step(k)) for k in range(1, 5)][-1]
    later = microseconds(step)
    compile_ms = 1e3 * (compiling + max(0.0, first - later / 1e6))
    return {
        "compile_ms": round(compile_ms, 1),
        "step_us": round(later, 1),
        "cost5": cost,
        "peak_mb": peak_megabytes(),
    }


def run(engine_name, workload):
    engine = Engine(engine_name)
    step = WORKLOADS[workload](engine)
    return measure(step, engine.compiling)


if __name__ == "__main__":
    print(json.dumps({n: run(sys.argv[1], n) for n in sys.argv[2:] or WORKLOADS}))
