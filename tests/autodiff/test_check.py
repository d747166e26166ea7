import numpy as np
import pytest
from numpy.testing import assert_array_equal

import minitheano as theano
import minitheano.tensor as T
from minitheano.gradient import GradientError, disconnected_grad, grad_clip, grad_scale, verify_grad
from minitheano.graph.elementwise import Elementwise
from minitheano.ifelse import ifelse

wrong_tanh = Elementwise("wrong_tanh", np.tanh, lambda g, out, x: 1.01 * g * (1 - out**2))


def network(activation, dtype, width, scale):
    rng = np.random.default_rng(0)
    x = T.matrix("x", dtype)
    w = theano.shared(rng.normal(0, 0.1, (width, width)).astype(dtype), "w")
    cost = scale * (activation(T.dot(x, w)) ** 2).mean()
    return cost, [w, x], {x: rng.normal(size=(4, width))}


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
@pytest.mark.parametrize("width", [3, 60])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_right_rule_passes_and_one_that_is_off_by_a_percent_fails(dtype, width, scale):
    assert theano.check_grad(*network(T.tanh, dtype, width, scale))
    report = theano.check_grad(*network(wrong_tanh, dtype, width, scale))
    assert not report
    assert [row.error for row in report.rows] == pytest.approx([0.01, 0.01], rel=0.1)


def test_the_report_says_where():
    v = theano.shared(np.array([1.0, 2.0, 3.0]), "v")
    report = theano.check_grad(v.sum() + wrong_tanh(v[1]), v)
    assert str(report).startswith("WRONG v") and "entry [1]" in str(report)


def test_shared_variables_are_left_as_they_were():
    v = theano.shared(np.array([1.0, 2.0]))
    v.default_update = v + 1
    assert theano.check_grad((v**2).sum(), v)
    assert_array_equal(v.get_value(), [1, 2])


@pytest.mark.parametrize(
    ("build", "at"),
    [
        (lambda x: x**3, [0]),
        (T.log, [1e-10, 1]),
        (T.sqrt, [1e12]),
        (T.sqrt, [1e-9] + [1] * 200),
        (lambda x: T.exp(-((x * 1e5) ** 2)), [1e-5]),
        (lambda x: T.exp(-((x - 1e5) ** 2)), [1e5 + 0.5]),
        (lambda x: T.sin(2 * np.pi * x), [1000]),
        (lambda x: x - x.mean(), [0.3, 0.2, 0.9]),
        (lambda x: (x + 1e8) - 1e8, [0.3]),
        (lambda x: T.maximum(x, 0), [0]),
    ],
)
def test_flat_steep_distant_and_kinked_points_pass(build, at):
    x = T.dvector("x")
    assert theano.check_grad(build(x).sum(), x, {x: at})


@pytest.mark.parametrize("factor", [0, 1.0001])
def test_a_missing_gradient_and_a_slightly_wrong_one_fail(factor):
    x = T.dscalar("x")
    assert not theano.check_grad(T.exp(grad_scale(x, factor)), x, {x: 0.5})


def test_a_float32_loop_is_differenced_in_float64():
    xs, w = T.fvector("xs"), theano.shared(np.float32(0.01))
    for activation in (T.tanh, wrong_tanh):
        hs, _ = theano.scan(lambda x, h, f=activation: f(x + h * w), xs, np.float32(0))
        report = theano.check_grad(hs[-1], [w, xs], {xs: [0.1, 0.2, 0.3]})
        assert bool(report) == (activation is T.tanh)


def test_a_nan_gradient_fails():
    x = T.dscalar("x")
    assert not theano.check_grad(T.sqrt(x), x, {x: -1})


def test_an_intermediate_variable_can_be_checked():
    x = T.dscalar("x")
    u = T.exp(x)
    assert theano.check_grad(T.tanh(u) * x, [x, u], {x: 0.1})
    assert not theano.check_grad(wrong_tanh(u) * x, u, {x: 0.1})


def test_verify_grad():
    point = [np.array([[0.1, 0.2]]), np.array([0.3, -0.4], "float32")]
    verify_grad(lambda a, b: T.tanh(a * b), point, rng=np.random.RandomState(1))
    with pytest.raises(GradientError, match="input 0"):
        verify_grad(lambda a, b: wrong_tanh(a * b), point)
    verify_grad(lambda a, b: wrong_tanh(a * b), point, rel_tol=0.05)


LUCKY_RULES = {
    "forgets g": lambda g, out, v: 3 * v**2,
    "averages g": lambda g, out, v: g.mean() * 3 * v**2,
    "reverses g": lambda g, out, v: g[::-1] * 3 * v**2,
    "squares g": lambda g, out, v: g * g * 3 * v**2,
    "divides by g": lambda g, out, v: 3 * v**2 / g,
    "drops the sign of g": lambda g, out, v: abs(g) * 3 * v**2,
}


@pytest.mark.parametrize("length", [2, 300])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("slip", LUCKY_RULES)
def test_a_rule_that_is_right_only_for_an_adjoint_of_ones_fails(slip, dtype, length):
    cube = Elementwise("cube", lambda v: v**3, LUCKY_RULES[slip])
    x, other = T.vector("x", dtype), T.scalar("other", dtype)
    point = np.linspace(1, 2, length, dtype=dtype)
    report = theano.check_grad(cube(2 * x).sum() + other, [x, other], {x: point, other: 1})
    assert [row.ok for row in report.rows] == [False, True] and "rule of cube" in str(report)
    with pytest.raises(GradientError):
        verify_grad(lambda v: cube(v).sum(), [point])


def test_a_rule_that_forgets_g_is_found_wherever_it_stands():
    cube = Elementwise("cube", lambda v: v**3, LUCKY_RULES["forgets g"])
    x = T.dvector("x")
    looped, _ = theano.scan(cube, x)
    for cost in (cube(x[0]), looped.sum(), ifelse(x[0] > 0, cube(x).sum(), x[9])):
        assert not theano.check_grad(cost, x, {x: [1, 2]})


def test_a_rule_with_this_costs_adjoint_written_into_it_fails():
    cube = Elementwise("cube", lambda v: v**3, lambda g, out, v: 3 * v**2 / v.shape[0])
    x = T.dvector("x")
    assert not theano.check_grad(cube(x).mean(), x, {x: [1, 2]})


def shifted_log_sum_exp(x):
    top = disconnected_grad(x.max())
    return T.log(T.exp(x - top).sum()) + top


@pytest.mark.parametrize(
    ("build", "at"),
    [
        (lambda x: 0.01 * grad_clip(x, -0.1, 0.1), [1, 2]),
        (lambda x: grad_scale(grad_scale(x, 2), 0.5), [1, 2]),
        (shifted_log_sum_exp, [1, 2]),
        (T.sort, [1, 1, 1]),
        (lambda x: T.maximum(x, 0), [0] * 150 + [1] * 150),
        (lambda x: T.switch(x > 0, T.sqrt(x), 0), [-1, 4]),
        (lambda x: T.log(T.nnet.sigmoid(x)), [-800, 800]),
        (lambda x: ifelse(x[0] > 0, x[0], x[9]), [1, 2]),
        (lambda x: T.slinalg.cholesky(T.outer(x, x) + 1e-4 * T.eye(2)), [1, 2]),
    ],
)
def test_trying_each_rule_alone_raises_no_false_alarm(build, at):
    x = T.dvector("x")
    assert theano.check_grad(build(x).sum(), x, {x: at})


def test_verify_grad_holds_every_entry_to_both_tolerances():
    """The first entry has the worst relative error, but only the second is outside abs_tol."""
    slopes, factors = np.array([1e-6, 1]), np.array([2, 1.1])
    off = Elementwise("off", lambda v: v, lambda g, out, v: g * factors)
    with pytest.raises(GradientError, match=r"entry \[1\]"):
        verify_grad(lambda v: off(v) * slopes, [np.ones(2)], abs_tol=1e-3)
    verify_grad(lambda v: off(v) * slopes, [np.ones(2)], abs_tol=0.5)


def test_verify_grad_takes_the_step_that_it_is_given():
    """Fine stairs are flat from close by, and a slope of 1 from afar."""
    stairs = Elementwise("stairs", lambda v: np.round(v, 2), lambda g, out, v: g)
    verify_grad(stairs, [np.array([0.5])], eps=0.1)
    with pytest.raises(GradientError):
        verify_grad(stairs, [np.array([0.5])], eps=1e-4)


def test_verify_grad_uses_its_mode():
    def log_p(z):
        return T.log(T.nnet.sigmoid(z))

    verify_grad(log_p, [np.array([-800.0])])
    with pytest.raises(GradientError, match="nan"):
        verify_grad(log_p, [np.array([-800.0])], mode=theano.Mode(optimizer=None))


def test_verify_grad_allows_an_input_that_gives_only_its_shape():
    verify_grad(lambda a, b, unused: a.reshape(b.shape), [np.ones(4), np.ones((2, 2)), 1.0])
