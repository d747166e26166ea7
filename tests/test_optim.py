"""Each optimiser against its recurrence, written out in NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import minitheano as theano
import minitheano.tensor as T
from minitheano import optim

START, RATES = np.array([1.5, -2.0, 0.25]), [0.05, 0.02, 0.03, 0.01, 0.04]


def slope(w):
    return w**3 + np.cos(w)


def sgd(w, rates):
    for rate in rates:
        w = w - rate * slope(w)
    return w


def momentum(w, rates, momentum=0.9):
    v = 0
    for rate in rates:
        v = momentum * v - rate * slope(w)
        w = w + v
    return w


def nesterov(w, rates, nesterov, momentum=0.9):
    """In its first form, which takes the gradient ahead of w. Ours stores that point."""
    v = 0
    for rate in rates:
        v = momentum * v - rate * slope(w + momentum * v)
        w = w + v
    return w + momentum * v


def rmsprop(w, rates, decay=0.9, epsilon=1e-8):
    s = 0
    for rate in rates:
        s = decay * s + (1 - decay) * slope(w) ** 2
        w = w - rate * slope(w) / (np.sqrt(s) + epsilon)
    return w


def adam(w, rates, beta1=0.9, beta2=0.999, epsilon=1e-8):
    m = s = 0
    for t, rate in enumerate(rates, 1):
        m, s = beta1 * m + (1 - beta1) * slope(w), beta2 * s + (1 - beta2) * slope(w) ** 2
        w = w - rate * m / (1 - beta1**t) / (np.sqrt(s / (1 - beta2**t)) + epsilon)
    return w


@pytest.mark.parametrize("floatX", ["float32", "float64"])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("symbolic", [False, True])
@pytest.mark.parametrize(
    ("ours", "recurrence", "settings"),
    [
        (optim.sgd, sgd, {}),
        (optim.momentum, momentum, {}),
        (optim.momentum, momentum, {"momentum": 0.5}),
        (optim.momentum, nesterov, {"nesterov": True}),
        (optim.rmsprop, rmsprop, {}),
        (optim.rmsprop, rmsprop, {"decay": 0.5, "epsilon": 0.1}),
        (optim.adam, adam, {}),
        (optim.adam, adam, {"beta1": 0.5, "beta2": 0.7, "epsilon": 0.1}),
    ],
)
def test_the_recurrence(ours, recurrence, settings, symbolic, dtype, floatX, monkeypatch):
    monkeypatch.setattr(theano.config, "floatX", floatX)
    w, b = theano.shared(START[:2].astype(dtype)), theano.shared(START[2].astype(dtype))
    cost = sum((p**4 / 4 + T.sin(p)).sum() for p in (w, b))
    rate, rates = T.dscalar("rate"), RATES if symbolic else [0.05] * 5
    updates = ours(cost, [w, b], rate if symbolic else 0.05, **settings)
    step = theano.function([rate], updates=updates, on_unused_input="ignore")
    for value in rates:
        step(value)
    assert w.get_value().dtype == b.get_value().dtype == dtype
    want = recurrence(START, rates, **settings)
    tolerance = 1e-5 if dtype == "float32" else 1e-12
    assert_allclose([*w.get_value(), b.get_value()], want, atol=tolerance, rtol=0)


@pytest.mark.parametrize("given", [lambda w: w, lambda w: [w, w], lambda w: iter([w])])
def test_parameters_as_people_pass_them(given):
    w = theano.shared(np.ones((1, 2)), broadcastable=(True, False))
    theano.function([], updates=optim.momentum((w**2).sum(), given(w), 0.25))()
    assert w.get_value().tolist() == [[0.5, 0.5]]


@pytest.mark.parametrize("param", [T.dscalar("x"), theano.shared(1), np.ones(2)])
def test_only_shared_floats_can_be_optimised(param):
    with pytest.raises(TypeError, match="shared variable of floats"):
        optim.adam(T.dscalar() ** 2, param)
