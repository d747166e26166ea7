"""A stable form is invisible: wherever `stabilize=False` is finite, the default agrees with it."""

import pickle
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose

import minitheano as theano
import minitheano.tensor as T
from minitheano.gof.graph import ancestors

Z = np.array([[0.3, -1.0], [2.0, 0.5]])
FORMS = {
    "log of sigmoid": lambda z: T.log(T.nnet.sigmoid(z)),
    "log of its complement": lambda z: T.log(1 - T.nnet.sigmoid(z).T[::-1]),
    "sigmoid by hand": lambda z: T.log(1 - 1 / (1 + T.exp(-z))),
    "sigmoid written twice": lambda z: T.exp(2 * z) / (1 + T.exp(2 * z)),
    "picked from a softmax": lambda z: T.log(T.nnet.softmax(z)[[0, 1], [1, 1]]),
    "softmax by hand": lambda z: T.log(T.exp(z) / T.exp(z).sum(axis=1, keepdims=True)),
    "log of a sum": lambda z: T.log(T.exp(z).sum(axis=0)),
    "softplus": lambda z: T.log(T.constant(1.0, dtype="float64") + T.exp(z)),
    "norm by hand": lambda z: T.sqrt((z**2).sum(axis=0)),
    "squared norm": lambda z: z.norm(2) ** 2,
    "sigmoid in a loop": lambda z: T.log(theano.map(T.nnet.sigmoid, z)[0]),
    "softmax in a loop": lambda z: T.log(theano.map(T.nnet.softmax, z)[0][:, 0, 1]),
    "expm1": lambda z: T.exp(z) - 1,
}


def each_part(form):
    """The cost, and each float variable inside it with a value that it does not have."""
    z = T.dmatrix("z")
    cost = (FORMS[form](z) ** 2).sum()
    parts = [v for v in ancestors([cost]) if v.type.is_float and v not in (z, cost)]
    values = theano.function([z], parts)(Z)
    return [(z, cost, part, 0.9 * value) for part, value in zip(parts, values, strict=True)]


def assert_agree(stable, literal):
    finite = np.isfinite(literal)
    assert_allclose(np.asarray(stable)[finite], np.asarray(literal)[finite], atol=1e-12)


def value(inputs, output, *values, **options):
    return theano.function(inputs, output, on_unused_input="ignore", **options)(*values)


def by_givens(z, slope, part, other):
    return value([z], slope, Z, givens={part: other})


def by_clone(z, slope, part, other):
    return value([z], theano.clone(slope, {part: other}), Z)


def as_an_input(z, slope, part, other):
    return value([z, part], slope, Z, other) if part.owner else by_clone(z, slope, part, other)


def after_a_pickle(z, slope, part, other):
    return by_givens(*pickle.loads(pickle.dumps([z, slope, part])), other)


def after_another_clone(z, slope, part, other):
    new = T.dmatrix("new")
    return by_givens(new, *theano.clone([slope, part], {z: new * 1}), other)


@cache
def replaced_parts(form):
    """The stable gradient, a part to replace in it, and what the literal gradient then gives."""
    parts = each_part(form)
    z, cost, *_ = parts[0]
    stable, literal = T.grad(cost, z), T.grad(cost, z, stabilize=False)
    return [(z, stable, part, new, by_givens(z, literal, part, new)) for *_, part, new in parts]


@pytest.mark.parametrize(
    "replacing", [by_givens, by_clone, as_an_input, after_a_pickle, after_another_clone]
)
@pytest.mark.parametrize("form", FORMS)
def test_a_gradient_sees_a_replaced_part(form, replacing):
    for *case, literal in replaced_parts(form):
        assert_agree(replacing(*case), literal)


WITH_FEW_PARTS = ["log of sigmoid", "picked from a softmax", "log of a sum", "softplus", "expm1"]


@pytest.mark.parametrize(
    "form", [f if f in WITH_FEW_PARTS else pytest.param(f, marks=pytest.mark.slow) for f in FORMS]
)
def test_later_derivatives_see_each_part(form):
    def derivatives(z, cost, part, other, stabilize):
        slope = T.grad(cost, z, stabilize=stabilize)
        options = {"disconnected_inputs": "ignore", "stabilize": stabilize}
        second = T.grad(cost + (slope**2).sum(), [z, part], **options)
        held = T.grad((slope**2).sum(), z, consider_constant=[part], **options)
        third = T.grad((second[0] ** 2).sum(), part, **options)
        results = value([z], [*second, held, third, T.Rop(slope, part, T.ones_like(part))], Z)
        results.append(by_givens(z, second[0], part, other))
        return np.concatenate([np.ravel(result) for result in results])

    for case in each_part(form):
        assert_agree(derivatives(*case, stabilize=True), derivatives(*case, stabilize=False))


def test_replacing_one_form_leaves_another_stable():
    z, q = T.dscalars("z", "q")
    p = T.nnet.sigmoid(z)
    slope = T.grad(T.log(p) + T.log(T.nnet.sigmoid(2 * z)), z)
    assert value([z, q], slope, -1000, 0.25, givens={p: q}) == 0.75 + 2


@pytest.mark.parametrize("sigmoid", [T.nnet.sigmoid, lambda z: 1 / (1 + T.exp(-z))])
def test_a_gradient_stays_stable_when_the_logit_is_replaced_or_p_is_a_target(sigmoid):
    x, other = T.dscalars("x", "other")
    z = 2 * x
    p = sigmoid(z)
    cost = -T.log(1 - p)
    assert value([other], T.grad(cost, x), 1000, givens={z: other}) == 2
    assert value([x], T.grad(cost, [x, z, p]), 500) == [2, 1, np.inf]
    assert_allclose(value([x], T.grad(cost, [x, z, p]), 0), [1, 0.5, 2])


def test_only_the_inputs_of_the_form_that_is_kept_are_needed():
    z = T.dscalar("z")
    p = T.nnet.sigmoid(z)
    assert theano.function([p], T.grad(T.log(p), z))(0.25) == 0.75


def test_a_jacobian_is_stable_and_sees_a_replaced_part():
    z = T.dvector("z")
    p = T.nnet.sigmoid(z)
    jacobian = theano.gradient.jacobian(T.log(p), z)
    assert_allclose(value([z], jacobian, [-1000, 0]), np.diag([1, 0.5]))
    assert_allclose(value([z, p], jacobian, [0, 0], [0.1, 0.2]), np.diag([0.9, 0.8]))
    assert_allclose(value([z], T.grad(jacobian.sum(), p), [0, 0]), [-1, -1])


def test_a_gradient_taken_inside_a_step_is_stable():
    zs = T.dvector("zs")
    slopes, _ = theano.map(lambda z: T.grad(T.log(T.nnet.sigmoid(z)), z), zs)
    assert_allclose(value([zs], slopes, [-1000, 0]), [1, 0.5])
    assert_allclose(value([zs], T.grad(slopes.sum(), zs), [-1000, 0]), [0, -0.25])


def test_the_compiled_gradient_holds_one_form_under_its_name():
    z = T.dvector("z")
    slope = T.grad(T.log(T.nnet.sigmoid(z)).sum(), z)
    slope.name = "slope"
    f = theano.function([z], slope)
    assert {"ifelse", "unchanged", "true_div"}.isdisjoint(n.op.name for n in f.program.toposort())
    assert f.program.outputs[0].name == "slope"


def test_rop_takes_its_point_even_where_the_function_is_linear():
    x, v = T.dvectors("x", "v")
    assert theano.function([x, v], T.Rop(2 * x, x, v))([5.0], [3.0]) == [6]


@pytest.mark.parametrize(
    "norm", [lambda x: x.norm(2), lambda x: T.sqrt(T.sum(x**2)), lambda x: T.sum(x * x) ** 0.5]
)
def test_a_norm_is_flat_at_zero(norm):
    x = T.dvector("x")
    assert_allclose(value([x], T.grad(norm(x), x), [0, 0]), 0)
    assert_allclose(value([x], T.grad(norm(x), x), [3, 4]), [0.6, 0.8])


def test_a_squared_norm_keeps_its_curvature_at_zero():
    x = T.dvector("x")
    assert_allclose(value([x], T.hessian(x.norm(2) ** 2, x), [0, 0]), 2 * np.eye(2))


def test_a_shortcut_into_a_loop_needs_one_backward_loop():
    z = T.dvector("z")
    ps, _ = theano.map(lambda v: T.nnet.sigmoid(theano.gradient.grad_clip(v, -1, 1)), z)
    f = theano.function([z], T.grad((3 * T.log(ps) + T.log(1 - ps) + 2 * ps).sum(), z))
    assert sum(node.op.name == "scan" for node in f.program.toposort()) == 2
    assert_allclose(f([0, 1000]), [1, -1])  # 1.5 - 0.5 + 0.5, clipped as a whole
