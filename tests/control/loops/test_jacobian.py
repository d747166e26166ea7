import numpy as np
import pytest
from numpy.testing import assert_allclose

import minitheano as theano
import minitheano.tensor as T
from minitheano.gradient import DisconnectedInputError, hessian, jacobian
from tests.helpers import run

W, X = (np.random.default_rng(0).normal(size=shape) for shape in [(2, 3), 3])


def test_a_jacobian_has_the_axes_of_the_expression_and_then_those_of_the_variable():
    by_w, by_x = run(lambda w, x: jacobian(T.tanh(w @ x), [w, x]), W, X)
    slopes = np.diag(1 - np.tanh(W @ X) ** 2)
    assert_allclose(by_x, slopes @ W)
    assert_allclose(by_w, np.multiply.outer(slopes, X))
    assert_allclose(run(lambda w, x: jacobian(w * x, x), W, X), W[:, :, None] * np.eye(3))
    assert_allclose(run(lambda x: jacobian(x @ x, x), X), 2 * X)


def test_a_hessian_and_its_gradient():
    assert_allclose(run(lambda w, x: hessian(((w @ x) ** 2).sum(), x), W, X), 2 * W.T @ W)
    assert_allclose(run(lambda x: T.grad(hessian((x**4).sum(), x).trace(), x), X), 24 * X)
    (flat,) = run(lambda x: hessian(x.sum(), [x]), X)
    assert_allclose(flat, np.zeros((3, 3)))


def test_every_row_sees_the_same_random_draw():
    x = T.dvector("x")
    y = x.sum() * T.shared_randomstreams.RandomStreams(1).normal((3,))
    value, rows = theano.function([x], [y, jacobian(y, x)])([0.5, 0.5])
    assert_allclose(rows, np.outer(value, [1, 1]))


def test_a_variable_that_the_expression_does_not_use():
    x, y = T.dvectors("x", "y")
    with pytest.raises(DisconnectedInputError):
        jacobian(2 * x, y)
    zeros = jacobian(2 * x, y, disconnected_inputs="ignore")
    assert zeros.eval({x: [1], y: [1, 2]}).tolist() == [[0, 0]]
