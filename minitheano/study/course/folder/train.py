"""Train two models with the library in graph/. Run it with: python train.py"""

import numpy as np
from graph import (
    Elementwise,
    arange,
    argmax,
    dot,
    exp,
    function,
    grad,
    ivector,
    log,
    lscalar,
    matrix,
    shared,
    softmax,
    vector,
)

POINTS = np.array([[1, 1], [2, 2], [3, 3], [1.5, 2], [2.5, 4], [3.5, 7]])
LABELS = np.array([1, 1, 1, 0, 0, 0], "int32")  # 1 for the points on the line y = x


def log_of_one_plus_exp(z):
    """log(1 + exp(z)) for an array, with no overflow."""
    return np.logaddexp(0, z)


softplus = Elementwise("softplus", log_of_one_plus_exp, lambda g, out, z: g * exp(z - out))


def binary_model(w, b):
    """Logistic regression on the shared `w` and `b`. Returns two functions.

    `step(rows, labels)` gives the mean cross-entropy, and takes one step of gradient descent.
    `predict(rows)` says for each row whether its label is more likely to be 1 than 0.
    """
    x, y = matrix("x"), vector("y")
    z = dot(x, w) + b
    cross_entropy = (softplus(z) - y * z).mean()
    gw, gb = grad(cross_entropy + 0.01 * (w**2).sum(), [w, b])
    step = function([x, y], cross_entropy, updates={w: w - 0.1 * gw, b: b - 0.1 * gb})
    return step, function([x], z > 0)


def softmax_model(W, b, points, labels):
    """A softmax classifier. All four arguments are shared variables. Returns two functions.

    `step(i)` gives the cost of point number i alone, and takes one step of gradient descent.
    `predict(rows)` gives the likeliest class of each row.
    """
    x, y, i = matrix("x"), ivector("y"), lscalar("i")
    p = softmax(dot(x, W) + b)
    cost = -log(p[arange(y.shape[0]), y]).mean()
    gW, gb = grad(cost, [W, b])
    step = function(
        [i],
        cost,
        updates={W: W - 0.13 * gW, b: b - 0.13 * gb},
        givens={x: points[i : i + 1], y: labels[i : i + 1]},
    )
    return step, function([x], argmax(p, axis=1))


def train_binary(steps=10_000):
    """Learn 400 random labels by heart, from 784 random numbers each."""
    random = np.random.RandomState(0)
    rows, labels = random.randn(400, 784), random.randint(size=400, low=0, high=2)
    w, b = shared(random.randn(784), "w"), shared(0.0, "b")
    step, predict = binary_model(w, b)
    for _ in range(steps):
        cross_entropy = step(rows, labels)
    return {
        "cross_entropy": float(cross_entropy),
        "b": float(b.get_value()),
        "w_norm": float(np.linalg.norm(w.get_value())),
        "accuracy": float(np.mean(predict(rows) == labels)),
    }


def train_softmax(epochs=24):
    """Learn which of six points lie on a line. The 24th epoch is the first to get all right."""
    W, b = shared(np.zeros((2, 2)), "W"), shared(np.zeros(2), "b")
    step, predict = softmax_model(W, b, shared(POINTS, "points"), shared(LABELS, "labels"))
    for _ in range(epochs):
        for i in range(len(POINTS)):
            cost = step(i)
    return {
        "cost": float(cost),
        "W": W.get_value().tolist(),
        "b": b.get_value().tolist(),
        "error": float(np.mean(predict(POINTS) != LABELS)),
    }


if __name__ == "__main__":
    print(train_softmax())
    print(train_binary())
