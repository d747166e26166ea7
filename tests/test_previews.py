import pickle

import numpy as np
import pytest

import minitheano as theano
import minitheano.tensor as T


@pytest.fixture
def x(monkeypatch):
    monkeypatch.setattr(theano.config, "compute_test_value", "raise")
    x = T.dvector("x")
    x.tag.test_value = [1, 2]
    return x


def test_expressions_gradients_and_clones_have_values(x):
    w = theano.shared(np.array([3.0, 4]))
    cost = T.dot(x, w) ** 2
    assert cost.tag.test_value == 121
    assert T.grad(cost, w).tag.test_value.tolist() == [22, 44]
    assert (theano.clone(cost, {x: 2 * x}) + 1).tag.test_value == 485
    assert cost.tag.test_value == 121


def test_a_bad_shape_fails_on_the_line_that_makes_it(x):
    with pytest.raises(ValueError, match="axis 0 of x has length 2"):
        T.dot(x, theano.shared(np.ones((3, 3))))


def test_an_input_without_a_value(x):
    y = T.dvector("y")
    with pytest.raises(ValueError, match="y .* has no test value"):
        x + y
    with theano.change_flags(compute_test_value="warn"), pytest.warns(match="no test value"):
        x + y
    with theano.change_flags(compute_test_value="ignore"):
        assert not hasattr((x + y).tag, "test_value")


def test_nothing_is_computed_by_default():
    assert not hasattr((theano.shared(1.0) + 1).tag, "test_value")


def test_compiling_and_unpickling_compute_nothing(x, capsys):
    y = theano.printing.Print("x")(x * 1) + 0
    assert capsys.readouterr().out == "x __str__ = [1. 2.]\n"
    f = pickle.loads(pickle.dumps(theano.function([x], y)))
    assert capsys.readouterr().out == ""
    assert f([5]).tolist() == [5]


def test_a_loop_and_its_gradient_have_values(x):
    sums, _ = theano.scan(lambda entry, total: total + entry**2, x, np.float64(0))
    assert sums.tag.test_value.tolist() == [1, 5]
    assert T.grad(sums.sum(), x).tag.test_value.tolist() == [4, 4]


def test_a_random_variable_previews_its_first_draw_without_using_it_up(x):
    u = T.shared_randomstreams.RandomStreams(1).uniform((2,))
    assert u.tag.test_value.tolist() == u.eval().tolist()


def test_a_clone_keeps_a_test_value_that_it_cannot_compute(x):
    cost = (x**2).sum()
    assert (theano.clone(cost, {x: T.dvector("new")}) + 1).tag.test_value == 1 + 2**2 + 1
    assert theano.clone(cost, {x: 2 * x}).tag.test_value == 2**2 + 4**2
