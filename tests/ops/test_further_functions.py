"""The functions that are written with other ops, against NumPy."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import minitheano as theano
import minitheano.tensor as T
from minitheano.tensor import extra_ops, nlinalg, slinalg
from tests.helpers import finite_differences, gradient, run

X = np.random.default_rng(0).normal(size=(3, 4))
LABELS = np.array([2, 0, 2, 1])


def filled_diagonal(a):
    a = a.copy()
    np.fill_diagonal(a, a[2, 3])
    return a


def normalised(a):
    return (a - a.mean(0)) / np.sqrt(a.var(0) + 1e-4) * a[0] + a[1]


# Each takes `T` or `np`, and a matrix.
AS_IN_NUMPY = [
    lambda lib, x: lib.tile(x, 2),
    lambda lib, x: lib.tile(x[0], (2, 1, x.shape[0])),
    lambda lib, x: lib.tile(x[None], (2, 1, 1)),
    lambda lib, x: lib.tile(x[0, 0], 3),
    lambda lib, x: lib.diag(x, 2),
    lambda lib, x: lib.diag(x[0], -2),
    lambda lib, x: lib.diagonal(x.reshape((3, 2, 2)), -1, 2, 0),
    lambda lib, x: lib.diagonal(x, 7),
    lambda lib, x: lib.tril(x, 1) + 2 * lib.triu(x, -1),
    lambda lib, x: x.take(lib.flatnonzero(x > 0)),
    lambda lib, x: x.cumsum(1) * x.cumprod(0) + x.argsort() + x.trace() + x.diagonal()[1],
    lambda lib, x: x[tuple(lib.ogrid[1:3, : x.shape[1] : 2])],
    lambda lib, x: x * lib.stack(lib.mgrid[1:4, 0:2:0.5]) + lib.mgrid[:4],
    lambda lib, x: x.compress([0, 1, 1], 0),
    lambda lib, x: lib.bincount(LABELS, x[0], 5),
    lambda lib, x: np.diff(np.roll(np.sort(x), 1, 0), 2) * np.std(x),
]
PAIRS = [
    *((lambda x, f=f: f(T, x), lambda a, f=f: f(np, a)) for f in AS_IN_NUMPY),
    (lambda x: T.fill_diagonal(x, x[2, 3]), filled_diagonal),
    (lambda x: T.nonzero_values(x * (x > 0)), lambda a: a[a > 0]),
    (lambda x: T.split(x, [1, 3], 2, axis=1)[1], lambda a: a[:, 1:]),
    (lambda x: T.stacklists([[x[0], x[1]], [x[2], x[0]]]), lambda a: a[[[0, 1], [2, 0]]]),
    (lambda x: T.vertical_stack(x, x), lambda a: np.vstack([a, a])),
    (lambda x: T.horizontal_stack(x, x), lambda a: np.hstack([a, a])),
    (lambda x: x.T * extra_ops.to_one_hot(LABELS, 3), lambda a: a.T * np.eye(3)[LABELS]),
    (lambda x: nlinalg.matrix_power(x[:, 1:], -2), lambda a: np.linalg.matrix_power(a[:, 1:], -2)),
    (
        lambda x: slinalg.solve_lower_triangular(x[:, 1:], x[:, 0]),
        lambda a: np.linalg.solve(np.tril(a[:, 1:]), a[:, 0]),
    ),
    (
        lambda x: T.batched_tensordot(x.reshape((3, 2, 2)), x[:, :2], [1, 1]),
        lambda a: np.einsum("bij,bi->bj", a.reshape(3, 2, 2), a[:, :2]),
    ),
    (lambda x: T.batched_tensordot(x, x, 1), lambda a: (a * a).sum(1)),
    (lambda x: x[[slice(1, None), 0]], lambda a: a[1:, 0]),
    (T.nnet.selu, lambda a: 1.05070098736 * np.where(a > 0, a, 1.67326324235 * np.expm1(a))),
    (lambda x: T.nnet.sigmoid_binary_crossentropy(x, 0.2), lambda a: np.logaddexp(0, a) - 0.2 * a),
    (lambda x: T.nnet.bn.batch_normalization_train(x, x[0], x[1])[0], normalised),
    (
        lambda x: T.nnet.bn.batch_normalization_test(x, x[0], x[1], x.mean(0), x.var(0)),
        normalised,
    ),
    (
        lambda x: T.nnet.bn.batch_normalization_train(x, x[0], x[0], (0,), 1e-4, 0.1, x[1], x[2])[
            4
        ],
        lambda a: 0.9 * a[2] + 0.1 * a.var(0, ddof=1),
    ),
]


@pytest.mark.parametrize(("ours", "reference"), PAIRS)
def test_value_and_gradient(ours, reference):
    got, want = run(ours, X), reference(X)
    assert got.shape == want.shape
    assert_allclose(got, want)
    slope = finite_differences(lambda a: (reference(a) ** 2).sum(), [X], 0)
    assert_allclose(gradient(lambda x: ours(x) ** 2, X), slope, rtol=1e-5, atol=1e-6)


def test_cumprod_has_a_gradient_at_zero():
    """The sum is a + ab + abc + abcd."""
    assert gradient(T.cumprod, np.array([2.0, 0, 3, 0])).tolist() == [1, 8, 0, 0]


def test_zero_log_zero_is_zero():
    p = np.array([0, 0.5])
    for entropy in (T.xlogx.xlogx(p), T.xlogx.xlogy0(p, p)):
        assert_allclose(entropy.eval(), [0, -math.log(2) / 2])


def test_the_gamma_family_at_known_points():
    assert_allclose(T.psi([1, 0.5]).eval(), -np.euler_gamma - np.array([0, math.log(4)]), 1e-14)
    assert_allclose(T.tri_gamma(1.0).eval(), math.pi**2 / 6, 1e-14)
    assert_allclose(T.gamma([5, -0.5]).eval(), [24, -2 * math.sqrt(math.pi)], 1e-14)
    assert T.gammaln([0, -1, 1]).eval().tolist() == [np.inf, np.inf, 0]


def test_counting():
    assert extra_ops.bincount(LABELS).eval().tolist() == [1, 1, 2]
    counts, classes = theano.function([], T.nnet.confusion_matrix(LABELS, [2, 0, 1, 1]))()
    assert (counts.tolist(), classes.tolist()) == ([[1, 0, 0], [0, 1, 0], [0, 1, 1]], [0, 1, 2])


@pytest.mark.parametrize(
    ("build", "error"),
    [
        (lambda x: x[0, 0] * extra_ops.to_one_hot(LABELS, 2), IndexError),
        (lambda x: extra_ops.bincount([0, 1, -1, 1], x[0]), IndexError),
        (lambda x: T.split(x, [1, 1], 2), AssertionError),
        (lambda x: T.repeat(x, -1), ValueError),
        (lambda x: T.repeat(x, 1.5), TypeError),
        (lambda x: T.roll(x, 0.5), TypeError),
        (lambda x: nlinalg.det(x), ValueError),
        (lambda x: nlinalg.det(x[0]), TypeError),
        (lambda x: nlinalg.matrix_inverse(0 * x[:, 1:]), ValueError),
    ],
)
def test_bad_arguments_are_refused(build, error):
    with pytest.raises(error):
        run(build, X)
