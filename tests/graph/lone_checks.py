"""Run beside a lone copy of `graph/`: each op against NumPy and finite differences, and errors."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from minitheano import graph as G

X = np.array([[0.3, 1.2, 0.7], [1.9, 0.4, 1.1]])
EXPRESSIONS = [
    lambda xp, x: (2 - x) / (x + 1) * -x + 2**x + x**x + 1 / x,
    lambda xp, x: abs(x - 1) + x % 0.5 + x // 0.5 + (x * 0 + 2.05) % x,
    lambda xp, x: x * ((x > 1) & ~(x >= 1.5) | (x < 0.35)),
    lambda xp, x: xp.tanh(xp.dot(x, x.T)) + xp.dot(x[0], x[1]) + xp.dot(x, x[0]),
    lambda xp, x: xp.exp(x) / xp.log(x + 1).sum(axis=-1, keepdims=True) + x.mean(axis=0),
    lambda xp, x: x[:, None, ::2] * x[[1, 1], 0][:, None] + x[x > 1].mean(),
    lambda xp, x: x[xp.arange(x.shape[0]), xp.argmax(x, axis=1)] * np.array([1.0, 2.0]),
    lambda xp, x: X.T @ xp.maximum(x, 0.8) + 2 // x[0] + 2.05 % x[1],
    lambda xp, x: x[:, [2, 0, 0]] * x[..., None, -1] + x[1:].sum() + x[x[:, 0] > 1, [0]].sum(),
]


def value(expression, x, at):
    return G.function([x], expression)(at)


def check_slope(cost, x):
    steps = 1e-6 * np.eye(X.size).reshape(-1, *X.shape)
    numeric = [(value(cost, x, X + h) - value(cost, x, X - h)) / 2e-6 for h in steps]
    assert_allclose(value(G.grad(cost, x), x, X).ravel(), numeric, rtol=1e-5, atol=1e-6)


def main():
    x = G.matrix("x")
    for build in EXPRESSIONS:
        assert_allclose(value(build(G, x), x, X), build(np, X))
    for y in [*(build(G, x) for build in EXPRESSIONS), G.softmax(x)]:
        cost = (y**2).sum()
        check_slope(cost, x)
        check_slope(G.tanh(0.01 * G.grad(cost, x)).sum(), x)
    assert not value(G.grad((x > 0).sum(), x), x, X).any()

    a, b = G.shared(1.0), G.shared(2.0)
    G.function([], [], [(a, b), (b, a)])()
    assert (a.get_value(), b.get_value()) == (2, 1)

    G.function([], [], zip([a, b], G.grad(a * b, (w for w in [a, b])), strict=True))()
    assert (a.get_value(), b.get_value()) == (1, 2)  # each is the slope by the other
    a.set_value(2.0)

    named = G.exp(G.scalar('"\\n&amp;')) * 2
    assert G.to_dot([named]).count("->") == 3
    assert r'[label="&quot;\\n&amp;amp;\nfloat64 scalar"' in G.to_dot([named])

    v = G.vector("v")
    with pytest.raises(ValueError, match=r"do not match: x.shape\[1\]=3, v.shape\[0\]=1"):
        G.function([x, v], x + v, {a: a + 1})(X, [1.0])  # NumPy would stretch v
    assert a.get_value() == 2
    with pytest.raises(ValueError, match=r"needs values for \[x, v\]"):
        G.function([x], x + v)
    with pytest.raises(ValueError, match="does not depend on"):
        G.grad(x.sum(), v)
    with pytest.raises(TypeError, match="cannot take its place"):
        G.function([v], x, givens={x: v})
    mistakes = {
        "cannot tell whether it holds": lambda: max(0, v[0]),
        "no implementation found": lambda: np.dot(x, x),
        "not a float": lambda: G.grad((count := G.shared(3)) ** 2, count),
        "but its inputs are": lambda: G.function([v], v, givens={v: G.shared([1.0])}),
        "Only shared variables": lambda: G.function([v], v, {v: v + 1}),
        "two expressions": lambda: G.function([], [], [(a, b), (a, a)]),
        "but got 0": lambda: G.function([v], v)(),
        "needs vectors or matrices": lambda: a @ v,
        "has more axes": lambda: x @ G.shared(np.ones((3, 3, 3))),
        "cost must be a symbolic": lambda: G.grad(3.0, v),
        "wrt takes symbolic variables": lambda: G.grad(v.sum(), X),
        "inputs takes a list": lambda: G.function(v, v),
        "outputs takes symbolic": lambda: G.function([v], [v, 3.0]),
        "starts with a variable": lambda: G.function([], [], {"a": a}),
        "no axis -1": lambda: G.softmax(a),
    }
    for message, mistake in mistakes.items():
        with pytest.raises((TypeError, ValueError), match=message):
            mistake()
    print("all well")


if __name__ == "__main__":
    main()
