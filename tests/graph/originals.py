"""Theano's two logistic regressions, on either library. Run as: originals.py lone|full

Prints JSON: what each has learnt, and which functions of `graph/` were called on the way.
"""

import json
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np

STEPS = 100
POINTS = np.array([[1.0, 1.0], [1.0, 3.0], [2.0, 4.0], [3.0, 1.0], [4.0, 2.0], [4.0, 0.5]])
LABELS = np.array([0, 0, 0, 1, 1, 1], "int32")


def random_data():
    rng = np.random.RandomState(0)
    return rng.randn(400, 784), rng.randint(size=400, low=0, high=2), 0.1 * rng.randn(784)


def binary(T):
    """The 400 x 784 model."""
    data, labels, start = random_data()
    x, y = T.matrix("x"), T.vector("y")
    w, b = T.shared(start, name="w"), T.shared(0.0, name="b")
    p = 1 / (1 + T.exp(-T.dot(x, w) - b))
    xent = -y * T.log(p) - (1 - y) * T.log(1 - p)
    cost = xent.mean() + 0.01 * (w**2).sum()
    gw, gb = T.grad(cost, [w, b])
    updates = ((w, w - 0.1 * gw), (b, b - 0.1 * gb))
    train = T.function(inputs=[x, y], outputs=[p > 0.5, xent], updates=updates)
    for _ in range(STEPS):
        train(data, labels)
    return w.get_value().tolist(), T.function([x], p > 0.5)(data).tolist()


def softmax_classifier(T):
    """Minibatches of two rows, chosen through `givens`."""
    x, y, i = T.matrix("x"), T.ivector("y"), T.lscalar("i")
    W, b = T.shared(np.zeros((2, 2)), name="W", borrow=True), T.shared(np.zeros(2), name="b")
    p = T.softmax(T.dot(x, W) + b)
    cost = -T.log(p)[T.arange(y.shape[0]), y].mean()
    updates = [(v, v - 0.13 * T.grad(cost, v)) for v in (W, b)]
    rows = slice(i * 2, (i + 1) * 2)
    givens = {x: T.shared(POINTS)[rows], y: T.shared(LABELS)[rows]}
    train = T.function([i], cost, updates=updates, givens=givens)
    for step in range(STEPS):
        train(step % 3)
    return W.get_value().tolist(), T.function([x], T.argmax(p, axis=1))(POINTS).tolist()


def library(which):
    if which == "lone":
        from minitheano import graph

        return graph
    import minitheano as theano
    import minitheano.tensor as T

    return SimpleNamespace(
        **vars(T), softmax=T.nnet.softmax, shared=theano.shared, function=theano.function
    )


def main(which):
    T, called = library(which), set()
    folder = str(Path(sys.modules["minitheano.graph"].__file__).parent)

    def note(frame, event, argument):
        code = frame.f_code
        if event == "call" and code.co_filename.startswith(folder):
            called.add(f"{Path(code.co_filename).stem}.{code.co_name}")

    sys.setprofile(note)
    results = {"binary": binary(T), "softmax": softmax_classifier(T)}
    sys.setprofile(None)
    loaded = [name for name in sys.modules if name.startswith("minitheano.")]
    print(json.dumps({**results, "called": sorted(called), "folder": folder, "loaded": loaded}))


if __name__ == "__main__":
    main(sys.argv[1])
