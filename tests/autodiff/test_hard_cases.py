"""The faults that autodiff engines are known for: plain, nested, looped and differentiated."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import minitheano as theano
import minitheano.tensor as T
from minitheano.ifelse import ifelse
from tests.helpers import gradient, run

# Ways to compute f(x) that must not change it.
SETTINGS = {
    "plain": lambda f, x: f(x),
    "in a branch": lambda f, x: ifelse(x.size > 0, f(x), f(T.sqrt(-1 - x * x))),
    "in a loop": lambda f, x: theano.map(f, x[None])[0][0],
    "in nested loops": lambda f, x: theano.map(lambda y: theano.map(f, y)[0], x[None, None])[0][
        0, 0
    ],
}
# The function, a point, the gradient of its sum, and the gradient of the sum of that.
GRADIENTS = {
    "dead branch": (
        lambda x: T.switch(x > 0, x * T.log(x), x**2),
        [-1, 0, 1],
        [-2, 0, 1],
        [2, 2, 1],
    ),
    "zero base": (lambda x: x ** np.array([0, 1, 2]), [0, 0, 0], [0, 1, 0], [0, 0, 2]),
    "zero factors": (T.prod, [0, 2, 3], [6, 0, 0], [5, 3, 2]),
    "ties": (lambda x: x.max() ** 2, [1, 1, 0], [1, 1, 0], [1, 1, 0]),
    "repeated index": (lambda x: x[[0, 0, 2]] ** 2, [1, 2, 3], [4, 0, 6], [4, 0, 2]),
    "overwritten index": (
        lambda x: T.set_subtensor(T.zeros(1)[[0, 0, 0]], x) ** 2,
        [1, 2, 3],
        [0, 0, 6],
        [0, 0, 2],
    ),
    "broadcasting": (lambda x: x[:, None] * x, [1, 2, 3], [12, 12, 12], [6, 6, 6]),
    "empty axis": (
        lambda x: T.outer(x, x[:0]).prod(axis=1) * x**2,
        [1, 2, 3],
        [2, 4, 6],
        [2, 2, 2],
    ),
    "log sigmoid": (
        lambda x: T.log(1 - 1 / (1 + T.exp(-x))),
        [-1000, 0, 1000],
        [0, -0.5, -1],
        [0, -0.25, 0],
    ),
    "log softmax": (lambda x: T.log(T.nnet.softmax(x))[0, 0], [0, 1000, 0], [1, -1, 0], [0, 0, 0]),
}
in_each_setting = pytest.mark.parametrize("setting", SETTINGS.values(), ids=SETTINGS)


@in_each_setting
@pytest.mark.parametrize("name", GRADIENTS)
def test_gradients(name, setting):
    f, point, *derivatives = GRADIENTS[name]
    for order, want in enumerate(derivatives, 1):
        got = gradient(lambda x: setting(f, x), np.array(point, float), order=order)
        assert_allclose(got, want, atol=1e-12)


@in_each_setting
@pytest.mark.parametrize(
    ("error", "f"),
    [
        (ValueError, lambda x: x + T.zeros_like(x[:1])),
        (ValueError, lambda x: T.ones_like(T.dot(x, x[1:]))),
        (ValueError, lambda x: T.exp(x).reshape((2, -1)).shape),
        (IndexError, lambda x: T.zeros_like(x[3] * 1)),
    ],
)
def test_errors_survive_rewriting(error, f, setting):
    with pytest.raises(error):
        run(lambda x: setting(f, x), np.ones(3))


@in_each_setting
def test_results_share_no_memory_with_inputs(setting):
    given = np.ones(3)
    assert not np.shares_memory(run(lambda x: setting(lambda v: v[::-1], x), given), given)


@in_each_setting
def test_look_alike_constants_stay_apart(setting):
    def angles(x):
        return T.arctan2(0.0, x) - T.arctan2(-0.0, x)

    assert_allclose(run(lambda x: setting(angles, x), -np.ones(2)), 2 * np.pi)


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=pytest.mark.slow) if "loop" in name else name for name in SETTINGS],
)
def test_depth_and_diamonds(name):
    def chain(x):
        for _ in range(600):
            x = (x + x) / 2
        return x

    assert gradient(lambda x: SETTINGS[name](chain, x), np.ones(2)).tolist() == [1, 1]


@pytest.mark.parametrize(
    "squares",
    [lambda x: x.dot(x), lambda x: x[0] ** 2 + x[1] ** 2, lambda x: ((x - 0) * (x - 0)).sum()],
)
def test_a_norm_is_flat_at_zero_however_its_squares_are_added(squares):
    x = T.dvector("x")
    slope = theano.function([x], T.grad(T.sqrt(squares(x)), x))
    np.testing.assert_allclose([slope([0, 0]), slope([3, 4])], [[0, 0], [0.6, 0.8]])
