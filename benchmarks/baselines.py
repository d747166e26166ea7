"""Five steps of workloads.py in hand-written NumPy and in jitted JAX, in float64.

Usage: python baselines.py numpy|jax [WORKLOAD ...]      Output: as workloads.py.
"""

import json
import sys

import numpy as np
from workloads import measure


def data(rows, columns, classes):
    rng = np.random.RandomState(0)
    return rng.rand(rows, columns), rng.randint(classes, size=rows)


def problem(name):
    """Inputs, labels, batch size, initial parameters and rate of a workload."""
    rng = np.random.RandomState(1)
    if name == "seg":
        return (*data(6, 2, 2), 1, [np.zeros((2, 2)), np.zeros(2)], 0.13)
    if name == "mnist":
        return (*data(49800, 784, 10), 600, [np.zeros((784, 10)), np.zeros(10)], 0.13)
    if name == "random784":
        rng = np.random.RandomState(0)
        X, Y = rng.randn(400, 784), rng.randint(size=400, low=0, high=2)
        return X, Y, 400, [rng.randn(784), np.zeros(())], 0.1
    if name == "mlp":
        first = rng.uniform(-0.07, 0.07, (784, 500))
        rest = [np.zeros(500), np.zeros((500, 10)), np.zeros(10)]
        return (*data(10000, 784, 10), 20, [first, *rest], 0.01)
    shapes = [(784, 625), (625, 625), (625, 10)]
    return (*data(10240, 784, 10), 128, [0.01 * rng.randn(*s) for s in shapes], 0.001)


def by_hand(name):
    X, Y, batch, P, rate = problem(name)
    rows, accs = np.arange(batch), [np.zeros_like(p) for p in P]

    def nll(z, y):
        z = z - z.max(1, keepdims=True)
        e = np.exp(z)
        total = e.sum(1, keepdims=True)
        cost = (np.log(total[:, 0]) - z[rows, y]).mean()
        e /= total
        e[rows, y] -= 1
        return cost, e / batch

    def step(k):
        at = k % (len(X) // batch) * batch
        x, y = X[at : at + batch], Y[at : at + batch]
        if name == "random784":
            z = x @ P[0] + P[1]
            cost, d = (np.logaddexp(0, z) - y * z).mean(), (1 / (1 + np.exp(-z)) - y) / batch
            grads = [d @ x + 0.02 * P[0], d.sum()]
        elif name == "mlp":
            h = np.tanh(x @ P[0] + P[1])
            cost, d = nll(h @ P[2] + P[3], y)
            cost += 1e-4 * ((P[0] ** 2).sum() + (P[2] ** 2).sum())
            dh = d @ P[2].T * (1 - h * h)
            grads = [x.T @ dh + 2e-4 * P[0], dh.sum(0), h.T @ d + 2e-4 * P[2], d.sum(0)]
        elif name == "rmsprop":
            h1 = np.maximum(x @ P[0], 0)
            h2 = np.maximum(h1 @ P[1], 0)
            cost, d = nll(h2 @ P[2], y)
            d2 = d @ P[2].T * (h2 > 0)
            grads = [x.T @ (d2 @ P[1].T * (h1 > 0)), h1.T @ d2, h2.T @ d]
            accs[:] = [0.9 * a + 0.1 * g * g for a, g in zip(accs, grads)]
            grads = [g / np.sqrt(a + 1e-6) for a, g in zip(accs, grads)]
        else:
            cost, d = nll(x @ P[0] + P[1], y)
            grads = [x.T @ d, d.sum(0)]
        for p, g in zip(P, grads):
            p -= rate * g
        return cost

    return step


def loss(name, xp, log_softmax, softplus, P, x, y):
    if name == "random784":
        z = x @ P[0] + P[1]
        return (softplus(z) - y * z).mean() + 0.01 * (P[0] ** 2).sum()
    penalty = 0
    if name == "mlp":
        z = xp.tanh(x @ P[0] + P[1]) @ P[2] + P[3]
        penalty = 1e-4 * ((P[0] ** 2).sum() + (P[2] ** 2).sum())
    elif name == "rmsprop":
        z = xp.clip(xp.clip(x @ P[0], 0, None) @ P[1], 0, None) @ P[2]
    else:
        z = x @ P[0] + P[1]
    return penalty - log_softmax(z, -1)[xp.arange(len(y)), y].mean()


def with_jax(name):
    import jax

    jax.config.update("jax_enable_x64", True)
    X, Y, batch, P, rate = problem(name)
    X, Y = jax.numpy.asarray(X), jax.numpy.asarray(Y)
    state = [[jax.numpy.array(p) for p in P], [jax.numpy.zeros_like(p) for p in P]]

    def update(P, accs, X, Y, at):
        x, y = (jax.lax.dynamic_slice_in_dim(a, at, batch) for a in (X, Y))
        cost, grads = jax.value_and_grad(
            lambda P: loss(name, jax.numpy, jax.nn.log_softmax, jax.nn.softplus, P, x, y)
        )(P)
        if name == "random784":  # that workload reports its cost without the penalty
            cost -= 0.01 * (P[0] ** 2).sum()
        if name == "rmsprop":
            accs = [0.9 * a + 0.1 * g * g for a, g in zip(accs, grads)]
            grads = [g / jax.numpy.sqrt(a + 1e-6) for a, g in zip(accs, grads)]
        return [p - rate * g for p, g in zip(P, grads)], accs, cost

    update = jax.jit(update, donate_argnums=(0, 1))

    def step(k):
        state[0], state[1], cost = update(*state, X, Y, k % (len(X) // batch) * batch)
        return float(cost)

    return step


if __name__ == "__main__":
    build = {"numpy": by_hand, "jax": with_jax}[sys.argv[1]]
    names = sys.argv[2:] or ["seg", "random784", "mnist", "mlp", "rmsprop"]
    print(json.dumps({n: measure(build(n)) for n in names}))
