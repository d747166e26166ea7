"""A stable form with one half in a loop is as good as the same formula with no loop."""

import functools
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import log_softmax, softmax

import minitheano as theano
import minitheano.tensor as T
from tests.helpers import finite_differences

EXTREME = np.array([[-1000.0, 0, 1000], [3, -800, 1]])
MILD = EXTREME / 1000

FORMS = {
    "log sigmoid": (T.nnet.sigmoid, T.log),
    "by hand": (lambda z: 1 / (1 + T.exp(-z)), T.log),
    "log(1 - sigmoid)": (T.nnet.sigmoid, lambda p: T.log(1 - p)),
    "binary crossentropy": (T.nnet.sigmoid, lambda p: T.nnet.binary_crossentropy(p, 0.25)),
    "log softmax": (lambda z: T.nnet.softmax(z).reshape(z.shape), T.log),
    "an entry": (lambda z: T.nnet.softmax(z).reshape(z.shape), lambda p: T.log(p[..., 1])),
    "log exp": (T.exp, T.log),
}


def mapped(f, z):
    return theano.map(f, z)[0]


PLACES = {
    "outwards": lambda squash, take_log, z: take_log(mapped(squash, z)),
    "two loops out": lambda squash, take_log, z: take_log(
        mapped(lambda rows: mapped(squash, rows), z[None])[0]
    ),
    "a sequence": lambda squash, take_log, z: mapped(take_log, squash(z)),
    "a non-sequence": lambda squash, take_log, z: theano.map(
        lambda i, p: take_log(p[i]), T.arange(z.shape[0]), squash(z)
    )[0],
    "two loops in": lambda squash, take_log, z: mapped(
        lambda rows: mapped(take_log, rows), squash(z)[None]
    )[0],
    "loop to loop": lambda squash, take_log, z: mapped(take_log, mapped(squash, z)),
}


@functools.cache
def value_and_slope(form, place=None):
    z, (squash, take_log) = T.dmatrix("z"), FORMS[form]
    y = PLACES[place](squash, take_log, z) if place else take_log(squash(z))
    return theano.function([z], [y, T.grad(y.sum(), z)])


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("form", FORMS)
def test_a_stable_form_may_straddle_a_loop(form, place):
    f, g = value_and_slope(form, place), value_and_slope(form)
    for given in EXTREME, MILD:
        for got, want in zip(f(given), g(given), strict=True):
            assert np.isfinite(got).all()
            assert_allclose(got, want, atol=1e-12)


def test_a_recurrent_classifier_is_stable_and_runs_its_loop_once(capsys):
    x, v, labels = T.dmatrix("x"), T.dmatrix("v"), np.array([0, 1])

    def step(row, h):
        h = theano.printing.Print("step")(row + h / 2)
        return h, T.nnet.softmax(T.dot(h, v))

    (_, ps), _ = theano.scan(step, x, [T.zeros(3), None])
    cost = T.nnet.categorical_crossentropy(ps[:, 0, :], labels).sum()
    f = theano.function([x, v], [cost, ps, T.grad(cost, x)])

    def logits(x):
        return np.array([x[0], x[1] + x[0] / 2])

    for g in f, pickle.loads(pickle.dumps(f)):
        value, probabilities, slope = g(EXTREME, np.eye(3))
        assert capsys.readouterr().out.count("step") == 2
        assert_allclose(value, -log_softmax(logits(EXTREME), 1)[[0, 1], labels].sum())
        assert_allclose(probabilities[:, 0], softmax(logits(EXTREME), 1))
        want = finite_differences(lambda x: f(x, np.eye(3))[0], [EXTREME], 0)
        assert_allclose(slope, want, atol=1e-4)
        capsys.readouterr()


def test_a_loops_output_can_still_be_replaced_and_differentiated_by():
    z, other = T.dvectors("z", "other")
    ps = mapped(T.nnet.sigmoid, z)
    cost = T.log(ps).sum()
    assert_allclose(theano.function([other], cost, givens={ps: other})([0.125]), np.log(0.125))
    assert_allclose([g.eval({z: [0]}) for g in T.grad(cost, [z, ps])], [[0.5], [2]])


def test_a_sequence_can_still_be_replaced_and_differentiated_by():
    z, other = T.dvectors("z", "other")
    ps = T.nnet.sigmoid(z)
    cost = mapped(T.log, ps).sum()
    assert_allclose(theano.function([other], cost, givens={ps: other})([0.125]), np.log(0.125))
    assert_allclose([g.eval({z: [0]}) for g in T.grad(cost, [z, ps])], [[0.5], [2]])


def test_a_gradient_sees_a_later_replacement_of_a_loops_output_or_sequence():
    z, other = T.dvectors("z", "other")
    inside, outside = mapped(T.nnet.sigmoid, z), T.nnet.sigmoid(z)
    for ps, cost in (inside, T.log(inside).sum()), (outside, mapped(T.log, outside).sum()):
        slopes = [T.grad(cost, z), T.grad(cost, z, stabilize=False)]
        f = theano.function([z, other], slopes, givens={ps: other}, on_unused_input="ignore")
        stable, written = f([0], [0.125])
        assert_allclose(stable, written)
        assert not np.allclose(stable, 0.5)
        assert_allclose(T.grad(cost, [z, ps])[0].eval({z: [-1000]}), 1)


def test_a_stable_form_leaves_one_backward_loop_that_clips_the_whole_adjoint():
    z = T.dvector("z")

    def step(v):
        h = theano.gradient.grad_clip(v, -1, 1)
        return h, T.nnet.sigmoid(h)

    hs, ps = mapped(step, z)
    f = theano.function([z], T.grad(0.75 * hs.sum() + T.log(ps).sum(), z))
    assert f([0]) == 1
    assert f.source.count("def scan") == 2


@pytest.mark.parametrize(
    "step", [lambda f, row: f(row[1]), lambda f, row: T.switch([0, 1, 0], f(row), 0).sum()]
)
@pytest.mark.parametrize("take_log, sign", [(T.log, 1), (lambda p: T.log(1 - p), -1)])
def test_an_entry_that_no_step_reads_may_be_exactly_0_or_1(take_log, sign, step):
    z, other = T.dmatrices("z", "other")
    p = T.nnet.sigmoid(z)
    cost = mapped(lambda row: step(take_log, row), p).sum()
    by_p, by_z = T.grad(cost, p), T.grad(cost, z)
    slopes = [by_p, T.grad(cost, z, stabilize=False), T.grad(by_p.sum(), p)]
    slopes.append(theano.clone(by_z, {p: other}))
    with np.errstate(all="ignore"):
        found = theano.function([z, other], slopes)([[-1000, 0, 1000]], [[0, 0.5, 1]])
    assert_allclose(found, [[[0, slope, 0]] for slope in (2 * sign, sign / 2, -4, sign / 2)])


def test_forward_mode_is_stable_into_a_loop():
    z = T.dvector("z")
    logs = mapped(T.log, T.nnet.sigmoid(z))
    assert_allclose(T.Rop(logs, z, T.ones_like(z)).eval({z: [-1000, 0]}), [1, 0.5])
