import pickle

import numpy as np
import pytest

import minitheano as theano
import minitheano.tensor as T
from minitheano import formula
from minitheano.ifelse import ifelse
from minitheano.sandbox.rng_mrg import MRG_RandomStreams
from tests.helpers import compiled
from tests.study import subjects

x, p = T.dscalars("x", "p")
v, A = T.dvector("v"), T.dmatrix("A")


def assert_prints_what_it_computes(expression, values, **options):
    written = formula(expression, **options)
    outputs = [expression, *written.symbols.values()]
    f = compiled([*values], outputs, mode=theano.Mode(optimizer=None))  # each runs only once
    computed, *parts = f(*values.values())
    printed = subjects.read(str(written), dict(zip(written.symbols, parts, strict=True)))
    printed = np.broadcast_to(printed, computed.shape)
    np.testing.assert_allclose(printed, computed, rtol=1e-7, atol=1e-9, err_msg=str(written))
    return written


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
        (v.dot(A).dot(v), "dot(A + A.T, v)"),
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
    assert_prints_what_it_computes(expression, values, expand=seed % 2 == 0)
    for _ in range(2):  # its first and second derivatives
        expression = T.grad((expression * expression).sum(), target, disconnected_inputs="ignore")
        assert_prints_what_it_computes(expression, values, expand=seed % 2 == 0)


@pytest.mark.parametrize("seed", range(40))
def test_what_is_printed_is_what_is_computed_with_sums_along_an_axis(seed):
    cost, (target,), values = subjects.random_model(seed, normalising=True)
    for expression in (cost, T.grad(cost * cost, target, disconnected_inputs="ignore")):
        assert_prints_what_it_computes(expression, values)


def kept(reduce, z):
    return reduce(z, axis=1, keepdims=True)


SPREADS = {  # the ways to subtract a statistic from each row
    "keepdims": kept,
    "None": lambda reduce, z: reduce(z, axis=1)[:, None],
    "dimshuffle": lambda reduce, z: reduce(z, axis=-1).dimshuffle(0, "x"),
}
G = T.dmatrix("G")
NUMBERS = {A: np.array([[1.0, 4, 2], [0, -3, 5]]), G: np.array([[1.0, 0, -2], [3, 1, 1]])}


@pytest.mark.parametrize("spread", SPREADS)
@pytest.mark.parametrize(
    "variance",
    [lambda spread, c: spread(T.mean, c**2), lambda spread, c: spread(T.sum, c * c) / A.shape[1]],
)
def test_the_gradient_of_layer_norm(spread, variance):
    centred = A - named(SPREADS[spread](T.mean, A), "mu")
    sigma = named(T.sqrt(variance(SPREADS[spread], centred) + 1e-5), "sigma")
    gradient = T.grad(None, A, known_grads={named(centred / sigma, "x_hat"): G})
    text = str(assert_prints_what_it_computes(gradient, NUMBERS))
    assert text.replace(", axis=1, keepdims=True", "") == (
        "(G - mean(G) - x_hat * mean(G * x_hat)) / sigma"
    )
    unnamed = assert_prints_what_it_computes(gradient, NUMBERS, expand=True)
    assert str(unnamed).count("mean(G") == 2 and "sum" not in str(unnamed).splitlines()[0]


def test_the_gradient_of_batch_norm():
    sigma = named(T.sqrt(A.var(0) + 1e-5), "sigma")
    y = v * named((A - A.mean(0)) / sigma, "x_hat")
    written = assert_prints_what_it_computes(T.grad((G * y).sum(), A), NUMBERS | {v: [1, 2, 3]})
    assert str(written) == "v * (G - mean(G, axis=0) - x_hat * mean(G * x_hat, axis=0)) / sigma"


@pytest.mark.parametrize("spread", [*SPREADS.values(), lambda reduce, z: reduce(z)])
@pytest.mark.parametrize(
    "log_p",
    [
        lambda z: z - T.log(kept(T.sum, T.exp(z))),
        lambda z: z - T.log(T.exp(z).sum(1))[:, None],
        lambda z: T.log(T.exp(z) / kept(T.sum, T.exp(z))),
        lambda z: T.log(T.nnet.softmax(z)),
    ],
)
def test_the_gradient_of_a_cross_entropy_with_its_maximum_subtracted(spread, log_p):
    y = T.lvector("y")
    cost = -log_p(A - spread(T.max, A))[T.arange(y.shape[0]), y].mean()
    written = assert_prints_what_it_computes(T.grad(cost, A), {A: NUMBERS[A], y: [2, 0]})
    assert str(written) == "(softmax(A) - one_hot(y, A.shape[1])) / len(y)"


def test_a_maximum_that_matters_stays():
    for cost in (T.exp(A - kept(T.max, A)).sum(), (G * T.nnet.softmax(A - A.max(0))).sum()):
        assert "==" in str(assert_prints_what_it_computes(T.grad(cost, A), NUMBERS))


def test_a_name_for_many_copies_of_a_value_does_not_stand_for_one():
    copies = named(T.fill(A, T.exp(x)), "copies")
    expression = copies.sum() + (T.exp(x) * v).sum()
    assert_prints_what_it_computes(expression, {A: NUMBERS[A], x: 0.5, v: [1, 2, 3]})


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


@pytest.mark.parametrize(
    ("condition", "text"), [(p > 0, "p > 0"), (p, "p"), (T.eq(p, 0), "p == 0")], ids=str
)
def test_the_gradient_of_an_ifelse_has_the_users_condition(condition, text):
    cost = ifelse(condition, x**2, T.sin(x))
    assert str(formula(T.grad(cost, x))) == f"ifelse({text}, 2 * x, cos(x))"


@pytest.mark.parametrize(
    ("array", "rows"),
    [
        (T.concatenate([v, A[0]]), "len(v) + A.shape[1]"),
        (A.flatten(), "A.shape[1] * len(A)"),
        (A.sum(0)[::-1], "A.shape[1]"),
        (T.stack([x, p, x])[1:], "2"),
        (v[1:], "len(v[1:])"),
    ],
    ids=str,
)
def test_a_length_is_worked_out_where_it_can_be(array, rows):
    assert str(formula(array.shape[0])) == rows


def test_latex():
    cost, (w, _), _ = subjects.binary_logistic()
    written = formula(T.grad(cost, w))
    assert written.latex == (
        r"\begin{aligned} & \frac{\partial {\text{cost}}}{\partial w} = "
        r"\frac{1}{N}\,x^{\top} (\sigma(x w + b) - y) + 0.02\,w \\ "
        r"& \quad \text{where } N\text{ is the length of } y \end{aligned}"
    )
    assert written.latex in written._repr_latex_()
    theta, W1 = T.dvectors("theta", "W1")
    assert formula(theta * W1 / x**2).latex == r"\frac{1}{x^{2}}\,{\theta} \odot W_{1}"


def test_latex_escapes_names():
    latex = formula(T.dscalar(r"$\input{a}_%")).latex
    assert latex == r"{\$\backslash \text{input}\{\text{a}\}\_\%}"


def named(variable, name):
    variable.name = name
    return variable


LATEX = {
    r"A^{\odot 2} + \exp_{\odot}(A)": lambda: A**2 + T.exp(A),
    r"A \oslash (A + 1)": lambda: A / (A + 1),
    r"\frac{1}{N}\sum_{i=1}^{N} (v_{i} - x)^{2}": lambda: ((v - x) ** 2).mean(),
    r"\partial v} = \frac{v}{\left\|v\right\|}": lambda: T.grad(v.norm(2), v),
    r"\partial v} = \mathbf{1}\left[v > 0\right]": lambda: T.grad(T.nnet.relu(v).sum(), v),
    r"\partial A} = A^{-\top}": lambda: T.grad(T.log(T.nlinalg.det(A)), A),
    r"\frac{\partial f}{\partial v} = A": lambda: T.jacobian(A.dot(v), v),
    r"\frac{\partial^{2} L}{\partial {x}^{2}} = 6\,x": lambda: T.grad(
        T.grad(named(x**3, "L"), x), x
    ),
    r"\partial v\,\partial {v}^{\top}} = A + A^{\top}": lambda: T.hessian(v.dot(A).dot(v), v),
    r"h = \tanh(x)": lambda: named(T.tanh(x), "h"),
}


@pytest.mark.parametrize("text", LATEX)
def test_latex_reads_as_a_textbook(text):
    assert text in formula(LATEX[text]()).latex


def test_each_gradient_has_its_own_left_hand_side():
    by_x, by_p = T.grad(named(T.sin(x + p), "c"), [x, p])
    assert formula(by_x).latex == r"\frac{\partial c}{\partial x} = \cos(x + p)"
    assert formula(by_p).latex == r"\frac{\partial c}{\partial p} = \cos(x + p)"


def test_a_copy_of_a_gradient_claims_no_left_hand_side():
    g = T.grad(T.sin(x), x)
    copies = [theano.clone(g, {x: 2 * x}), theano.function([p], g, givens={x: p})]
    for other in [*copies, pickle.loads(pickle.dumps(g)), 2 * g]:
        assert "partial" not in formula(other).latex


def test_things_that_differ_are_not_printed_alike():
    images, filters = T.dtensor4("images"), T.dtensor4("filters")
    streams = T.shared_randomstreams.RandomStreams(0)
    apart = [
        *(theano.scan(step, v, x)[0] for step in (T.add, T.mul)),
        *(T.nnet.conv2d(images, filters, subsample=(k, k)) for k in (1, 2)),
        T.nnet.conv2d(images, filters, filter_flip=False),
        *(T.signal.pool.pool_2d(images, (2, 2), True, (k, k)) for k in (1, 2)),
        *(a.sum(0, keepdims=keepdims) for a in (v, A) for keepdims in (True, False)),
        *(x * number for number in (1, 1 - 1e-15, 0.12345671, 0.12345672)),
        *(1 / a.shape[k] for a, k in ((v, 0), (A, 0), (A, 1))),
        *(streams.normal((2,), avg) for avg in (0, 1)),
    ]
    written = [*map(formula, apart)]
    assert len({f.text for f in written}) == len({f.latex for f in written}) == len(apart)
    for other in (streams.normal, MRG_RandomStreams(1).uniform):
        assert len(set(str(formula([other((2,)), other((2,))])).splitlines())) == 2


def test_a_notebook_shows_a_variable_as_its_formula_unless_it_is_huge():
    assert (x**2)._repr_latex_() == r"$\displaystyle x^{2}$"
    assert subjects.chain(5000).cost._repr_latex_() is None
    assert (
        theano.scan(lambda h: subjects.chain(400).cost + h, None, x, n_steps=2)[0]._repr_latex_()
        is None
    )
