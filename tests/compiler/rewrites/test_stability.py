"""Each unstable form, with the value and the gradient that exact arithmetic gives."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import minitheano as theano
import minitheano.tensor as T
from tests.helpers import finite_differences, gradient, run

Z = np.array([[-1000.0, 0.0, 1000.0], [40.0, -40.0, 1.0]])
SIGMOID = np.exp(-np.logaddexp(0, -Z))
LOG_SOFTMAX = Z - np.logaddexp.reduce(Z, axis=1, keepdims=True)

SIGMOIDS = [
    T.nnet.sigmoid,
    lambda z: 1 / (1 + T.exp(-z)),
    lambda z: 1.0 / (T.exp(-z) + 1.0),
    lambda z: T.inv(1 + T.exp(-z)),
    lambda z: (1 + T.exp(-z)) ** -1,
    lambda z: T.exp(z * 1) / (1 + T.exp(z * 1)),
    lambda z: T.ones_like(z) / (T.ones(z.shape) + T.exp(-z)),
    lambda z: T.nnet.sigmoid(z).copy(),
]
SOFTMAXES = [
    T.nnet.softmax,
    lambda z: T.exp(z) / T.exp(z).sum(axis=1, keepdims=True),
    lambda z: T.exp(z + 0) / T.exp(z + 0).sum(axis=1).dimshuffle(0, "x"),
    lambda z: T.exp(z) / T.exp(z).sum(axis=-1)[:, None],
    lambda z: T.exp(z) / T.exp(z).sum(axis=1).reshape((z.shape[0], 1)),
    lambda z: (T.exp(z.T) / T.exp(z.T).sum(axis=0)).T,
    lambda z: (T.exp(z).T / T.exp(z).sum(axis=1)).T,
]
MOVES = [
    lambda p: p,
    lambda p: p.reshape((3, 2)).T,
    lambda p: p[[1, 0, 0], [2, 0, 0]],
    lambda p: p.flatten()[::2],
]


def pulled_back(move):
    """How many times `move` reads each entry."""
    read = move(np.arange(Z.size).reshape(Z.shape))
    return np.bincount(read.ravel(), minlength=Z.size).reshape(Z.shape)


def check(build, value, slope, at=Z):
    assert_allclose(run(build, at), value, rtol=1e-12, atol=1e-300)
    assert_allclose(gradient(build, at), slope, rtol=1e-9, atol=1e-12)
    assert np.isfinite(gradient(build, at, order=2)).all()


@pytest.mark.parametrize("move", MOVES)
@pytest.mark.parametrize("sigmoid", SIGMOIDS)
def test_logs_of_a_sigmoid(sigmoid, move):
    on, off, reads = -np.logaddexp(0, -Z), -np.logaddexp(0, Z), pulled_back(move)
    check(lambda z: move(sigmoid(z)), move(SIGMOID), reads * SIGMOID * (1 - SIGMOID))
    check(lambda z: T.log(move(sigmoid(z))), move(on), reads * (1 - SIGMOID))
    check(lambda z: T.log(1 - move(sigmoid(z))), move(off), -reads * SIGMOID)
    check(lambda z: T.log(move(1 - sigmoid(z))), move(off), -reads * SIGMOID)


@pytest.mark.parametrize("move", MOVES)
@pytest.mark.parametrize("softmax", SOFTMAXES)
def test_log_of_a_softmax(softmax, move):
    reads = pulled_back(move)
    slope = reads - np.exp(LOG_SOFTMAX) * reads.sum(axis=1, keepdims=True)
    assert_allclose(run(lambda z: T.log(move(softmax(z))), Z), move(LOG_SOFTMAX), atol=1e-12)
    assert_allclose(gradient(lambda z: T.log(move(softmax(z))), Z), slope, atol=1e-12)


@pytest.mark.parametrize("move", MOVES)
def test_forms_with_one_and_exp(move):
    reads, tiny = pulled_back(move), Z * 1e-20
    check(lambda z: T.log(1 + move(T.exp(z))), move(np.logaddexp(0, Z)), reads * SIGMOID)
    check(lambda x: T.log(move(x + 1)), move(tiny), reads, at=tiny)
    check(lambda x: move(T.exp(x)) - 1, move(tiny), reads, at=tiny)
    check(lambda x: 1 - move(T.exp(x)), -move(tiny), -reads, at=tiny)


def test_crossentropy_of_a_complement():
    def loss(z):
        return T.nnet.binary_crossentropy(1 - T.nnet.sigmoid(z), 0)

    check(loss, np.logaddexp(0, -Z), SIGMOID - 1)


def test_log_of_a_sum_of_exps():
    want = np.logaddexp.reduce(Z, axis=1)
    check(lambda z: T.log(T.exp(z).T.sum(axis=0)), want, np.exp(LOG_SOFTMAX))
    check(lambda z: T.log(T.exp(z).sum(axis=1).sum()), 1000, Z == 1000)
    picked = lambda z: T.log(T.exp(z)[[0, 1], [0, 1]] / T.exp(z).sum(axis=1))  # noqa: E731
    check(picked, [-2000, -80], np.eye(3)[:2] - np.exp(LOG_SOFTMAX))
    assert run(lambda z: T.log(T.exp(z).sum()), np.full(2, -np.inf)) == -np.inf


def test_both_crossentropies():
    labels, one_hot = np.array([0, 1]), np.eye(3)[:2]
    for target in (labels, one_hot):

        def loss(z, target=target):
            return T.nnet.categorical_crossentropy(T.nnet.softmax(z), target)

        check(loss, [2000, 80], np.exp(LOG_SOFTMAX) - one_hot)
    check(
        lambda z: T.nnet.binary_crossentropy(T.nnet.sigmoid(z), one_hot),
        np.logaddexp(0, Z) - one_hot * Z,
        SIGMOID - one_hot,
    )


@pytest.mark.parametrize(
    "build",
    [
        lambda xp, z: xp.exp(z) / xp.exp(z).sum(axis=1),  # the sums land on the wrong axis
        lambda xp, z: xp.exp(z) / xp.exp(z).sum(axis=1)[::-1, None],
        lambda xp, z: xp.exp(z) / xp.exp(z.T).sum(axis=1, keepdims=True),
        lambda xp, z: xp.exp(z) / (1 + xp.exp(2 * z)),
        lambda xp, z: xp.log(xp.ones_like(z) + xp.exp(z[0])),
        lambda xp, z: xp.log(2 - 1 / (1 + xp.exp(z))),
        lambda xp, z: xp.log(np.ones((2, 1, 1)) + xp.exp(z)),
    ],
)
def test_look_alikes_keep_their_values(build):
    z = np.array([[0.3, -1.0], [2.0, 0.5]])
    got = run(lambda v: build(T, v), z)
    assert got.shape == build(np, z).shape
    assert_allclose(got, build(np, z))


def test_no_shortcut_passes_a_named_variable():
    z = T.dscalar("z")
    p = T.nnet.sigmoid(z)
    assert T.grad(T.log(p), p).eval({z: 0}) == 2
    assert T.grad(T.log(p) + z, z, consider_constant=[p]).eval({z: 0}) == 1
    assert T.grad(T.log(p), z, known_grads={p: 8.0}).eval({z: 0}) == 2


def test_a_twin_expression_keeps_its_own_gradient():
    x = T.dscalar("x")
    first, second = 2 * x, 2 * x
    slopes = T.grad(T.exp(first) / (1 + T.exp(second)), [first, second])
    assert_allclose(theano.function([x], slopes)(0), [0.5, -0.25])


def test_stabilisation_can_be_switched_off():
    z = T.dscalar("z")
    y = T.log(T.nnet.sigmoid(z))
    mode = theano.Mode().excluding("stabilize")
    value, slope = theano.function([z], [y, T.grad(y, z, stabilize=False)], mode=mode)(-1000)
    assert value == -np.inf and np.isnan(slope)


def test_a_mask_may_be_squared():
    x = T.dvector("x")
    mask = x > 0
    norm = T.sqrt((mask**2).sum() + (x**2).sum())
    f = theano.function([x], [T.mean(mask**2), mask * mask * x, T.sqr(mask), T.grad(norm, x)])
    for got, want in zip(f([2, -2]), [0.5, [2, 0], [1, 0], [2 / 3, -2 / 3]], strict=True):
        np.testing.assert_allclose(got, want)


@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_a_stable_form_is_computed_before_a_narrowing_cast(dtype):
    p = T.dscalar("p")
    y = T.log(T.cast(1 - p, dtype))
    assert_allclose(theano.function([p], [y, T.grad(y, p)])(0.9999), [np.log(1e-4), -1e4], 1e-3)


def test_a_class_that_a_mask_rules_out_adds_nothing_to_the_cross_entropy():
    z, targets = T.dmatrix("z"), T.dmatrix("targets")
    p = T.nnet.softmax(T.switch(np.array([[1, 0, 1]]), z, -np.inf))
    losses = T.nnet.categorical_crossentropy(p, targets)
    f = theano.function([z, targets], [losses, T.grad(losses[0], z)])
    got, slope = f(np.zeros((2, 3)), np.eye(2, 3))
    assert_allclose(got, [np.log(2), np.inf])
    assert_allclose(slope, [[-0.5, 0, 0.5], [0, 0, 0]])


def rules_in(f):
    return {rewrite.rule for rewrite in f.rewrites}


def around(outer, inner, z, **over):
    return outer + T.log(T.exp(z - inner).sum(**over))


LOGSUMEXPS_OF_ROWS = [
    lambda z: around(z.max(axis=1), z.max(axis=1, keepdims=True), z, axis=1),
    lambda z: around(top := z.max(axis=1), top[:, None], z, axis=1),
    lambda z: around(top := z.max(axis=1, keepdims=True), top, z, axis=1, keepdims=True)[:, 0],
    lambda z: around(top := z.T.max(axis=0), top, z.T, axis=0),
    lambda z: T.log(T.exp(z - z.max(axis=1).dimshuffle(0, "x")).sum(axis=1)) + z.max(axis=1),
]


@pytest.mark.parametrize("by_hand", LOGSUMEXPS_OF_ROWS)
def test_a_maximum_around_a_logsumexp_leaves_no_trace(by_hand):
    check(by_hand, np.logaddexp.reduce(Z, axis=1), np.exp(LOG_SOFTMAX))
    z = T.dmatrix("z")
    f = theano.function([z], [by_hand(z), T.grad(by_hand(z).sum(), z)])
    assert "np.max(" not in f.source
    odd = np.array([[-np.inf, -np.inf], [-np.inf, 2], [np.inf, 2], [np.nan, 2]])
    assert_allclose(f(odd)[0], [-np.inf, 2, np.inf, np.nan])
    assert f(np.zeros((0, 2)))[0].shape == (0,)
    with pytest.raises(ValueError, match="max"):  # as written, since an empty row has no maximum
        f(np.zeros((2, 0)))


@pytest.mark.parametrize(
    "build",
    [
        lambda xp, z: z.max(axis=1) + xp.log(xp.exp(z - z.max(axis=1)).sum(axis=1)),
        lambda xp, z: z.max(axis=0) + xp.log(xp.exp(z - z.max(axis=0)).sum(axis=1)),
        lambda xp, z: z.max(axis=1) + xp.log(xp.exp(z - z.max(axis=0)).sum(axis=0)),
        lambda xp, z: z.max(axis=0)[:, None] + xp.log(xp.exp(z - z.max(axis=0)).sum(axis=0)),
        lambda xp, z: z.max(axis=0)[::-1] + xp.log(xp.exp(z - z.max(axis=0)).sum(axis=0)),
        lambda xp, z: z.max(axis=0) + xp.log(xp.exp(z - z.max(axis=0)[[1, 2, 0]]).sum(axis=0)),
        lambda xp, z: z.min(axis=0) + xp.log(xp.exp(z - z.max(axis=0)).sum(axis=0)),
        lambda xp, z: (2 * z).max(axis=0) + xp.log(xp.exp(z - z.max(axis=0)).sum(axis=0)),
        lambda xp, z: xp.exp(z - z.max(axis=1)) / xp.exp(z - z.max(axis=1)).sum(axis=1)[:, None],
    ],
)
def test_a_maximum_that_does_not_cancel_stays(build):
    z = np.random.default_rng(0).normal(size=(3, 3))
    assert_allclose(run(lambda z: build(T, z), z), build(np, z))
    slope = finite_differences(lambda z: (build(np, z) ** 2).sum(), [z], 0)
    assert_allclose(gradient(lambda z: build(T, z) ** 2, z), slope, atol=1e-6)


def test_integers_and_a_replaced_maximum_keep_their_meaning():
    z, other = T.lvector("z"), T.dscalar("other")
    total = around(z.max(), z.max(), z).eval({z: [1, 3]})
    assert_allclose(total, np.logaddexp(1, 3))
    x = T.dvector("x")
    top = x.max()
    slope = T.grad(around(top, x.max(), x), x)
    f = theano.function([x, other], slope, givens={top: other})
    p = np.exp([1, 3] - np.logaddexp(1, 3))
    assert_allclose(f([1, 3], 3), p, atol=1e-15)  # the maximum is as it was
    assert_allclose(f([1, 3], 7), p - [0, 1])  # the outer maximum is no entry of x any more


@pytest.mark.parametrize("softmax", SOFTMAXES[:2])
def test_a_maximum_inside_a_softmax_leaves_no_trace(softmax):
    def first_logs(z):
        return T.log(softmax(z - z.max(axis=1, keepdims=True)))[:, 0]

    check(first_logs, LOG_SOFTMAX[:, 0], [1, 0, 0] - np.exp(LOG_SOFTMAX))
    z = T.dmatrix("z")
    f = theano.function([z], [first_logs(z), T.grad(first_logs(z).sum(), z)])
    assert "maximum_inside_softmax" in rules_in(f) and "np.max(" not in f.source


@pytest.mark.parametrize("dtype", ["float64", "float32", "float16"])
@pytest.mark.parametrize("axis", [0, (0, 2), None])
@pytest.mark.parametrize("length", [0, 5, 50])
def test_logsumexp_of_small_and_of_large_arrays(length, axis, dtype):
    z = np.random.default_rng(0).normal(size=(length, 3, 4)).astype(dtype)
    with np.errstate(divide="ignore"):
        want = np.log(np.exp(z.astype("float64")).sum(axis)).astype(dtype)
    got = run(lambda z: T.log(T.exp(z).sum(axis)), z)
    assert_allclose(got, want, rtol=8 * np.finfo(dtype).eps, strict=True)


@pytest.mark.parametrize("product", [lambda a, x: T.dot(a, x), lambda a, x: T.dot(x, a.T)])
def test_the_gradient_of_one_entry_of_a_product_reads_one_row(product):
    a, x, k = T.dmatrix("a"), T.dvector("x"), T.lscalar("k")
    rows = np.array([[1.0, 2.0], [np.inf, 4.0], [5.0, np.nan]])
    f = theano.function([a, x, k], T.grad(3 * product(a, x)[k], x))
    assert "dot_with_one_entry" in rules_in(f)
    for index in (0, 1, -1):
        assert_allclose(f(rows, [1, 1], index), 3 * rows[index])
    with pytest.raises(IndexError):
        f(rows, [1, 1], 3)
    assert_allclose(T.jacobian(product(a, x), x).eval({a: rows, x: [1, 1]}), rows)

    rows = np.arange(6.0).reshape(3, 2)
    for part in (np.s_[1:], [0, 0, 2]):
        slope = T.grad(product(a, x)[part].sum(), x).eval({a: rows, x: [1, 1]})
        assert_allclose(slope, rows[part].sum(axis=0))
