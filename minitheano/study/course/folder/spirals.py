"""A network that tells two spirals apart. Run it with: python spirals.py"""

import numpy as np
from graph import arange, function, grad, ivector, log, matrix, shared, softmax, tanh
from pictures import disc, heat_map, save, text
from stability import stabilized

RANDOM = np.random.RandomState(0)


def random_weights(rows, columns):
    """A shared matrix W, scaled so that the entries of x W are about as large as those of x."""
    return shared(RANDOM.randn(rows, columns) / rows**0.5)


def adam(cost, weights, rate):
    """The dict of updates that makes one step of Adam, for a list of shared `weights`."""
    t = shared(1.0)
    updates = {t: t + 1}
    for w, g in zip(weights, grad(cost, weights), strict=True):
        m, v = shared(0 * w.get_value()), shared(0 * w.get_value())
        updates[m], updates[v] = 0.9 * m + 0.1 * g, 0.99 * v + 0.01 * g**2
        size = (updates[v] / (1 - 0.99**t)) ** 0.5 + 1e-8
        updates[w] = w - rate * updates[m] / (1 - 0.9**t) / size
    return updates


def classifier():
    """A new network for points in the plane. Returns two functions.

    `step(points, labels)` takes one step of training. The labels are an `ivector` of 0s and 1s.
    `predict(points)` gives a row for each point, with the probabilities of the labels 0 and 1.
    """
    x, y = matrix("x"), ivector("y")
    U, V, W = random_weights(2, 32), random_weights(32, 32), random_weights(32, 2)
    b, c = shared(RANDOM.randn(32)), shared(np.zeros(32))
    p = softmax(tanh(tanh(x @ U + b) @ V + c) @ W)
    cost = stabilized(-log(p)[arange(y.shape[0]), y].mean())
    return function([x, y], cost, adam(cost, [U, V, W, b, c], 0.01)), function([x], p)


def spirals(count=300):
    """New points on two arms, which wind twice around each other, and the arm of each point."""
    labels = np.arange(count, dtype="int32") % 2
    radius = np.linspace(0.1, 7, count) ** 0.5
    angle = 5 * radius + np.pi * labels
    points = (radius * [np.cos(angle), np.sin(angle)]).T
    return points + RANDOM.normal(0, 0.05, points.shape), labels


if __name__ == "__main__":
    (step, predict), (points, labels) = classifier(), spirals()
    pieces = [text("Two spirals, learnt on an engine that I wrote", 580, 44, 26)]
    plane = np.mgrid[-3:3:360j, -3:3:360j].T.reshape(-1, 2)
    for left, start, end in [(20, 0, 30), (400, 30, 80), (780, 80, 1000)]:
        for _ in range(start, end):
            step(points, labels)
        belief = predict(plane)[:, 1].reshape(360, 360)
        pieces.append(
            heat_map(belief, left, 70, [[140, 255, 255], [185, 255, 195], [235, 255, 130]])
        )
        for (x, y), label in zip(60 * points + [left + 180, 250], labels, strict=True):
            pieces.append(disc(x, y, "#c2500a" if label else "#1a56a8"))
        right = np.mean(predict(points).argmax(1) == labels)
        pieces.append(text(f"after {end} steps: {right:.0%} right", left + 180, 458))
    save("spirals.svg", pieces)
