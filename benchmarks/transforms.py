"""Time `vmap` beside JAX, and measure what `checkpoint` trades.

Usage: python benchmarks/transforms.py, on one core, with JAX installed if it is to be compared.
The two sides of each comparison take turns, since a machine's speed drifts.
"""

import importlib.util
import time
import tracemalloc

import numpy as np

import minitheano as theano
import minitheano.tensor as T

rng = np.random.default_rng(0)


def milliseconds(*calls, turns=30):
    """The median time of each call."""
    times = np.zeros((turns, len(calls)))
    for turn in range(turns):
        for position, call in enumerate(calls):
            call()  # the other call has had the caches
            start = time.perf_counter()
            call()
            times[turn, position] = time.perf_counter() - start
    return 1e3 * np.median(times, axis=0)


def peak_megabytes(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def per_example_gradients(sizes):
    """1,024 gradients of the cross-entropy of an MLP, by all its weights and biases."""
    inputs, hidden, classes = sizes
    values = [rng.normal(size=s) for s in [(inputs, hidden), hidden, (hidden, classes), classes]]
    X, Y = rng.normal(size=(1024, inputs)), rng.integers(classes, size=1024)

    def loss(library, params, x, y):
        W, b, U, c = params
        scores = library.tanh(x @ W + b) @ U + c
        return library.log(library.exp(scores).sum()) - scores[y]

    params, xs, ys = [theano.shared(value) for value in values], T.dmatrix(), T.lvector()
    gradients = theano.vmap(lambda x, y: T.grad(loss(T, params, x, y), params))(xs, ys)
    ours = theano.function([xs, ys], gradients)
    if importlib.util.find_spec("jax") is None:
        print(f"per-example gradients, {sizes}: {milliseconds(lambda: ours(X, Y))[0]:.2f} ms")
        return

    import jax

    jax.config.update("jax_enable_x64", True)
    one = jax.grad(lambda *arguments: loss(jax.numpy, *arguments))
    theirs, arrays = jax.jit(jax.vmap(one, (None, 0, 0))), jax.device_put((values, X, Y))
    for a, b in zip(ours(X, Y), theirs(*arrays), strict=True):
        np.testing.assert_allclose(a, b, atol=1e-9)
    a, b = milliseconds(lambda: ours(X, Y), lambda: jax.block_until_ready(theirs(*arrays)))
    print(f"per-example gradients, {sizes}: {a:.2f} ms, JAX {b:.2f} ms, ratio {a / b:.2f}")


def checkpointed_layers():
    """The gradients of 64 layers of width 128 on 1,024 rows, in blocks of 8."""
    x, X = T.dmatrix(), rng.normal(size=(1024, 128))
    weights = [theano.shared(rng.normal(size=(128, 128)) / 128**0.5) for _ in range(64)]

    def layers(h, own_weights):
        for W in own_weights:
            h = T.tanh(h @ W)
        return h

    def gradient(block):
        h = x
        for first in range(0, 64, 8):
            h = block(h, weights[first : first + 8])
        f = theano.function([x], T.grad(h.sum(), weights))
        return lambda: f(X)

    calls = gradient(theano.checkpoint(layers)), gradient(layers)
    for unit, (a, b) in [("ms", milliseconds(*calls, turns=7)), ("MB", map(peak_megabytes, calls))]:
        print(f"64 layers: {a:.0f} {unit} with checkpoint, {b:.0f} without, ratio {a / b:.2f}")


if __name__ == "__main__":
    for sizes in [(10, 16, 4), (20, 32, 10), (64, 64, 10)]:
        per_example_gradients(sizes)
    checkpointed_layers()
