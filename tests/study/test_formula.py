import numpy as np
import pytest

import minitheano as theano
import minitheano.tensor as T
from minitheano import formula
from tests.helpers import compiled
from tests.study import subjects

x, p = T.dscalars("x", "p")
v, A = T.dvector("v"), T.dmatrix("A")


def assert_prints_what_it_computes(expression, values, **options):
    written = formula(expression, **options)
    computed, *parts = compiled([*values], [expression, *written.symbols.values()])(
        *values.values()
    )
    printed = subjects.read(str(written), dict(zip(written.symbols, parts, strict=True)))
    printed = np.broadcast_to(printed, computed.shape)
    np.testing.assert_allclose(printed, computed, rtol=1e-7, atol=1e-9, err_msg=str(written))


@pytest.mark.parametrize(
    ("cost", "derivative"),
    [
        (x**2, "2 * x"),
        (x * x * x, "3 * x ** 2"),
        (x**p, "p * x ** (p - 1)"),
        (2**x, "2 ** x * log(2)"),
        (1 / x, "-1 / x ** 2"),
        (T.sqrt(x), "1 / (2 * sqrt(x))"),
        (T.tanh(x), "1 - tanh(x) ** 2"),
        (x * T.log(x), "log(x) + 1"),
        (T.exp(-(x**2) / 2), "-x * exp(-x ** 2 / 2)"),
        (1 / (1 + T.exp(-x)), "sigmoid(x) * (1 - sigmoid(x))"),
        (T.log(1 + T.exp(x)), "sigmoid(x)"),
        (T.switch(x > 0, T.log(x), x), "switch(x > 0, 1 / x, 1)"),
    ],
    ids=str,
)
def test_derivatives_read_as_in_a_textbook(cost, derivative):
    assert str(formula(T.grad(cost, x))) == derivative


@pytest.mark.parametrize(
    ("cost", "gradient"),
    [
        (v.mean(), "1 / len(v)"),
        (v.dot(v), "2 * v"),
        (v.dot(A).dot(v), "dot(A, v) + dot(v, A)"),
        (((A.dot(v) - 1) ** 2).mean(), "2 * dot(A.T, dot(A, v) - 1) / len(A)"),
        ((A.dot(v) * x).sum(), "x * dot(A.T, ones([len(A)]))"),
    ],
    ids=str,
)
def test_shapes_are_written_only_where_they_count(cost, gradient):
    assert str(formula(T.grad(cost, v))) == gradient


@pytest.mark.parametrize(
    ("build", "gradient"),
    [
        (subjects.binary_logistic, "dot(x.T, sigmoid(dot(x, w) + b) - y) / len(y) + 0.02 * w"),
        (
            subjects.softmax_logistic,
            "dot(x.T, softmax(dot(x, W) + b) - one_hot(y, len(b))) / len(y)",
        ),
    ],
)
def test_the_logistic_gradients(build, gradient):
    cost, wrt, values = build()
    assert str(formula(T.grad(cost, wrt[0]), expand=True)) == gradient
    for expression in T.grad(cost, wrt):
        assert_prints_what_it_computes(expression, values)


@pytest.mark.parametrize("seed", range(100))
def test_what_is_printed_is_what_is_computed(seed):
    expression, (target,), values = subjects.random_model(seed)
    for _ in range(3):  # the cost, and its first and second derivatives
        assert_prints_what_it_computes(expression, values, expand=seed % 2 == 0)
        expression = T.grad((expression * expression).sum(), target, disconnected_inputs="ignore")


def test_a_named_value_goes_by_its_name_even_where_the_gradient_computes_it_afresh():
    cost, (W, _), _ = subjects.softmax_logistic()
    assert str(formula(T.grad(cost, W))) == "dot(x.T, p_y_given_x - one_hot(y, len(b))) / len(y)"
    h = T.tanh(x)
    h.name = "h"
    assert [str(formula(e)) for e in (h, h * h)] == ["tanh(x)", "h ** 2"]


def test_distinct_variables_get_distinct_names():
    parts = [T.dscalar("W"), T.dscalar("W"), T.dscalar("W_2"), T.dscalar(), theano.shared(1.0)]
    written = formula(T.add(*parts))
    assert str(written) == "W + W_3 + W_2 + input1 + shared1"
    assert list(written.symbols.values()) == parts


def test_a_large_repeated_part_is_defined_once():
    part = T.sin(T.exp(x) + T.cos(p) * T.tanh(x * p))
    assert str(formula(T.log(part) / part)).splitlines()[0] == "log(u1) / u1"
    assert_prints_what_it_computes(T.log(part) / part, {x: 0.1, p: 0.2})


@pytest.mark.parametrize(
    "expression",
    [
        (x**2) ** 0.5,
        (-x) ** 3,
        (x * 1e200) * 1e200 * p,
        x / 0.0,
        x + np.inf,
        -(x**p),
        (-2) ** T.floor(x),
    ],
    ids=str,
)
def test_awkward_numbers(expression):
    with np.errstate(all="ignore"):
        assert_prints_what_it_computes(expression, {x: -1.5, p: 2.0})


def test_a_sum_of_booleans_is_written_as_the_or_that_it_is():
    assert str(formula((x > 0) + (p > 0))) == "(x > 0) | (p > 0)"


def test_a_guard_that_the_user_wrote_stays():
    assert str(formula(T.switch(T.eq(x, 0), 1, x))) == "switch(x == 0, 1, x)"


def test_latex():
    cost, (w, _), _ = subjects.binary_logistic()
    written = formula(T.grad(cost, w))
    assert written.latex == r"\frac{1}{\text{len}(y)}\,x^{\top} (\sigma(x w + b) - y) + 0.02\,w"
    assert written.latex in written._repr_latex_()
    theta, W1 = T.dvectors("theta", "W1")
    assert formula(theta * W1 / x**2).latex == r"\frac{1}{x^{2}}\,{\theta} \odot W_{1}"


def test_latex_escapes_names():
    latex = formula(T.dscalar(r"$\input{a}_%")).latex
    assert latex == r"{\$\backslash \text{input}\{\text{a}\}\_\%}"
