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


def adam(w, rates, beta1=0.9, beta2=0.999, epsilon=1e-8, weight_decay=0):
    m = s = 0
    for t, rate in enumerate(rates, 1):
        m, s = beta1 * m + (1 - beta1) * slope(w), beta2 * s + (1 - beta2) * slope(w) ** 2
        w = w - rate * weight_decay * w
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
        (optim.adamw, adam, {"beta1": 0.5, "beta2": 0.7, "epsilon": 0.1, "weight_decay": 0.3}),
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


@pytest.mark.parametrize("optimiser", ["sgd", "momentum", "rmsprop", "adam", "adamw"])
@pytest.mark.parametrize(
    "arguments",
    [
        lambda cost, w, b: (T.grad(cost, [w, b]), [w, b]),
        lambda cost, w, b: (cost, {"w": w, "b": b}),
        lambda cost, w, b: (tuple(T.grad(cost, [w, b])), {"w": w, "b": b}),
        lambda cost, w, b: ({"b": T.grad(cost, b), "w": T.grad(cost, w)}, {"w": w, "b": b}),
    ],
)
def test_gradients_and_dicts_give_the_same_steps(optimiser, arguments):
    def after_two_steps(arguments):
        w, b = theano.shared(START), theano.shared(-START)
        updates = getattr(optim, optimiser)(*arguments((w**3 + w * b).sum(), w, b))
        step = theano.function([], updates=updates)
        step(), step()
        return w.get_value(), b.get_value()

    assert_allclose(after_two_steps(arguments), after_two_steps(lambda cost, *both: (cost, both)))


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        (lambda w, b: ([w], [w, b]), ValueError, "1 gradients for 2"),
        (lambda w, b: ([w, w], [w, w]), ValueError, "each parameter once"),
        (lambda w, b: ([b, w], [w, b]), TypeError, "0-d, not 1-d"),
        (lambda w, b: ({"w": w}, [w]), ValueError, "same keys"),
        (lambda w, b: ({"w": w}, {"w": w, "b": b}), ValueError, "same keys"),
    ],
)
def test_gradients_must_match_the_parameters(arguments, error, words):
    with pytest.raises(error, match=words):
        optim.sgd(*arguments(theano.shared(START), theano.shared(0.0)))


@pytest.mark.parametrize(
    ("size", "max_norm", "scale"), [(1, 26, 1), (1, 6.5, 0.5), (0, 1, 1), (1e30, 13, 1e-30)]
)
def test_clipping_scales_all_gradients_alike(size, max_norm, scale):
    values = {"w": np.float32([3 * size, 4 * size]), "b": np.float32(12 * size)}  # 13 * size long
    gradients = {key: theano.shared(value) for key, value in values.items()}
    for key, clipped in optim.clip_by_global_norm(gradients, max_norm).items():
        assert_allclose(clipped.eval(), values[key] * scale, rtol=1e-6, strict=True)


def test_clipping_refuses_bad_input():
    with pytest.raises(TypeError, match="a list or a dict"):
        optim.clip_by_global_norm(T.vector(), 1)
    with pytest.raises(ValueError, match="above 0"):
        optim.clip_by_global_norm([T.vector()], 0)
