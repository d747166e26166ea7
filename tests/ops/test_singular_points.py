"""Determinants of singular and of large matrices, and norms at zero."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import minitheano.tensor as T
from minitheano.tensor.nlinalg import det
from tests.helpers import gradient, run


def leibniz(a, size):
    """The determinant as a polynomial, whose derivatives need only the rules of + and *."""
    return sum(
        round(np.linalg.det(np.eye(size)[list(order)]))
        * T.mul(*map(a.__getitem__, enumerate(order)))
        for order in itertools.permutations(range(size))
    )


@pytest.mark.parametrize("order", [1, 2, 3])
@pytest.mark.parametrize(
    "matrix",
    [
        [[0]],
        [[1, 2], [2, 4]],
        np.zeros((3, 3)),
        np.outer([1, 2, 3], [1, -1, 2]),
        np.arange(9).reshape(3, 3),
        np.arange(1, 10).reshape(3, 3) / 10,
    ],
)
def test_det_has_every_derivative_at_a_singular_matrix(matrix, order):
    matrix = np.array(matrix, float)
    direction = np.random.default_rng(0).normal(size=matrix.shape)

    def derivative(cost, a):
        for _ in range(order):
            slope = T.grad(cost, a, disconnected_inputs="ignore")
            cost = (slope * direction).sum()
        return slope

    want = run(lambda a: derivative(leibniz(a, len(matrix)), a), matrix)
    assert_allclose(run(lambda a: derivative(det(a), a), matrix), want, atol=1e-11)


def test_cofactors_outlast_a_determinant_that_underflows():
    assert_allclose(gradient(det, 1e-200 * np.eye(2)), 1e-200 * np.eye(2))


@pytest.mark.parametrize("scale", [0.01, 100])
@pytest.mark.parametrize("cost", [lambda a: T.log(det(a)), lambda a: T.log(abs(det(-a)))])
def test_log_det_does_not_overflow(cost, scale):
    matrix = scale * np.eye(201)
    assert_allclose(run(cost, matrix), 201 * np.log(scale))
    assert_allclose(gradient(cost, matrix), np.eye(201) / scale)


def test_log_det_keeps_its_domain():
    assert np.isnan(run(lambda a: T.log(det(a)), np.diag([1.0, -1.0])))
    assert run(lambda a: T.log(det(a)), np.ones((2, 2))) == -np.inf


@pytest.mark.parametrize(
    "norm",
    [
        *(lambda x, p=p: x.norm(p, axis=1) for p in [-1, 0.5, 1, 1.5, 2, 3, np.inf]),
        lambda x: x.norm(2) ** 2,
        lambda x: x.std(axis=1),
        lambda x: T.nlinalg.norm(x, "fro"),
    ],
)
def test_a_norm_is_flat_at_zero(norm):
    assert_array_equal(run(norm, np.zeros((2, 3))), 0)
    assert_array_equal(gradient(norm, np.zeros((2, 3))), 0)


def test_a_zero_row_spoils_no_other():
    slope = gradient(lambda x: x.norm(2, axis=1), np.array([[0.0, 0.0], [3.0, 4.0]]))
    assert_allclose(slope, [[0, 0], [0.6, 0.8]])


def test_a_norm_curves_at_an_entry_of_zero():
    assert_allclose(
        run(lambda x: T.hessian(x.norm(2), x), np.array([0.0, 2.0])), [[0.5, 0], [0, 0]]
    )


@pytest.mark.parametrize("order", [None, 1, -1, np.inf, -np.inf])
@pytest.mark.parametrize("shape", [(6,), (2, 3)])
def test_norms_are_numpys(order, shape):
    data = np.array([1.0, -2, 3, 7, 5, -4]).reshape(shape)
    assert_allclose(run(lambda x: T.nlinalg.norm(x, order), data), np.linalg.norm(data, order))


@pytest.mark.parametrize("norm", [lambda x: T.sqrt((x**2).sum()), lambda x: x.norm(2), T.std])
def test_the_curvature_at_the_zero_of_a_norm_is_unknown_and_not_zero(norm):
    """The cost is smooth and curved there, which the norm's slope of 0 cannot tell."""

    def results(x):
        cost = T.exp(-((norm(x) / 2) ** 2))
        return T.stack([T.hessian(cost, x)[0], T.Rop(T.grad(cost, x), x, T.ones_like(x))])

    assert np.isnan(run(results, np.zeros(2))).all()
    assert run(lambda x: T.Rop(norm(x), x, T.ones_like(x)), np.zeros(2)) == 0


def test_a_rejected_norm_and_a_sum_of_sizes_keep_a_finite_hessian():
    def cost(x):
        return T.switch(x[0] > 0, x.norm(2), x.norm(1) + (x**2).sum())

    assert_array_equal(run(lambda x: T.hessian(cost(x), x), np.zeros(2)), 2 * np.eye(2))
