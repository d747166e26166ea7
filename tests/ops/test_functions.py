"""The functions that are built from other ops, and what declares an axis broadcastable."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import minitheano as theano
import minitheano.tensor as T
from tests.helpers import run

rng = np.random.default_rng(0)
V, M, C = rng.normal(size=3), rng.normal(size=(2, 3)), rng.normal(size=(2, 3, 3))
P = rng.dirichlet([1, 1, 1], size=2)

SAME_AS_NUMPY = [
    (lambda xp, m: xp.var(m, axis=1, ddof=1, keepdims=True), M),
    (lambda xp, m: xp.std(m, axis=(0, -1)), C),
    (lambda xp, m: xp.ptp(m, axis=0), M),
    (lambda xp, m: xp.sum(m > 0, axis=-1, dtype="float32"), M),
    (lambda xp, a, b: xp.dot(a.sum(), b), V, M),
    (lambda xp, a, b: a @ b, V, C),
    (lambda xp, a, b: a @ b, C, V),
    (lambda xp, a, b: xp.outer(a, b), M, V),
    (lambda xp, a, b: xp.tensordot(a, b, [[2, 0], [1, 0]]), C, M),
    (lambda xp, a, b: xp.stack([a, b], axis=-1), M, P),
    (lambda xp, a: xp.stack([a[0], 2, a[1]]), V),
    (lambda xp, a: xp.transpose(a, (2, 0, 1)) + a.swapaxes(0, 1).transpose(0, 1, 2), C),
    (lambda xp, a: xp.squeeze(a[None, :, None]), V),
    (lambda xp, a: xp.take(a, [2, 0], axis=1), M),
    (lambda xp, a: xp.eye(a.shape[0], 4, 1), V),
    (lambda xp, a: xp.tri(a.shape[0], k=-1), V),
    (lambda xp, a: xp.ones(a.shape) + xp.zeros((1, a.shape[1])), M),
    (lambda xp, a: xp.arange(a.shape[0], 0, -1), V),
    (lambda xp, a: xp.isclose(a, a + a * (a > 0)), M),
    (lambda xp, a: a[a > 0], M),
    (lambda xp, a: a[: a.shape[0] - 1, a.shape[1] // 2 :: 2], M),
    (lambda xp, a: a[[]], M),
    (lambda xp, a: xp.stack(divmod(a, 0.3)), M),
]


@pytest.mark.parametrize("case", SAME_AS_NUMPY)
def test_same_as_numpy(case):
    build, *arrays = case
    got, want = run(lambda *v: build(T, *v), *arrays), build(np, *arrays)
    assert (got.shape, got.dtype) == (want.shape, want.dtype)
    assert_allclose(got, want)


def dot(a, b):
    """np.dot, which newer NumPy wants only for matrices and vectors."""
    return np.tensordot(a, b, [-1, max(b.ndim - 2, 0)]) if a.ndim and b.ndim else a * b


@pytest.mark.parametrize("a", [V, C])
def test_dot_with_a_stack_of_matrices(a):
    assert_allclose(run(T.dot, a, C), dot(a, C))


@pytest.mark.parametrize("left", [(2,), (2, 3), (2, 4, 3), (2, 5, 4, 3)])
@pytest.mark.parametrize("right", [(2,), (2, 3), (2, 3, 6), (2, 7, 3, 6)])
def test_batched_dot_is_a_dot_per_batch(left, right):
    a, b = rng.normal(size=left), rng.normal(size=right)
    want = np.array([dot(*pair) for pair in zip(a, b, strict=True)])
    got = run(T.batched_dot, a, b)
    assert got.shape == want.shape
    assert_allclose(got, want)


def test_activations_and_losses():
    assert_allclose(run(lambda v: T.nnet.relu(v, 0.1), V), np.where(V > 0, V, 0.1 * V))
    assert_allclose(run(T.nnet.elu, V), np.where(V > 0, V, np.exp(V) - 1))
    assert_allclose(run(T.nnet.hard_sigmoid, np.array([-3.0, 1, 3])), [0, 0.7, 1])
    assert_allclose(run(T.nnet.softmax, V), [np.exp(V) / np.exp(V).sum()])
    assert_allclose(run(lambda v: v.norm(3), V), np.linalg.norm(V, 3))
    picked = -np.log([P[0, 2], P[1, 0]])
    assert_allclose(run(T.nnet.categorical_crossentropy, P, np.array([2, 0])), picked)
    assert_allclose(run(T.nnet.categorical_crossentropy, P, np.eye(3)[[2, 0]]), picked)
    assert_allclose(run(T.nnet.binary_crossentropy, P[0], np.array(0)), -np.log(1 - P[0]))


def test_rounding_modes():
    halves = np.array([-2.5, -0.5, 0.49999999999999994, 1.5, 2.5])
    assert run(T.round, halves).tolist() == [-2, 0, 0, 2, 2]
    assert run(lambda v: T.iround(v, "half_away_from_zero"), halves).tolist() == [-3, -1, 0, 2, 3]


def test_what_declares_an_axis_broadcastable():
    x = T.dmatrix("x")
    declared = [
        x.sum(axis=0, keepdims=True),
        T.constant(np.ones((1, 3))),
        x.reshape((1, -1)),
        T.zeros((1, x.shape[1])),
        T.alloc(0.0, 1, 3),
        T.zeros(T.drow().shape),
        T.batched_dot(T.drow(), T.dtensor3()),
        theano.shared(np.zeros((1, 3)), broadcastable=(True, False)),
    ]
    undeclared = [theano.shared(np.zeros((1, 3))), x[0:1], T.constant(M)[0:1], T.eye(1, 3)]
    assert {v.broadcastable for v in declared} == {(True, False)}
    assert {v.broadcastable for v in undeclared} == {(False, False)}


@pytest.mark.parametrize(
    "build",
    [
        lambda many, one: many + one,
        lambda many, one: T.set_subtensor(many[:], one),
        lambda many, one: T.inc_subtensor(many[[0, 1]], one),
        lambda many, one: T.alloc(one, *many.shape),
        lambda many, one: T.batched_dot(many[:, None], one[:, :, None]),
        lambda many, one: T.nnet.categorical_crossentropy(many, one.argmax(axis=1)),
        lambda many, one: T.addbroadcast(many, 0) + one,
    ],
)
def test_an_undeclared_axis_never_stretches(build):
    many, one = T.dmatrices("many", "one")
    with pytest.raises(ValueError, match="shapes do not match"):
        theano.function([many, one], build(many, one))(P, P[:1])


def test_specify_shape_is_checked():
    with pytest.raises(AssertionError, match=r"\(3,\), not \(2,\)"):
        run(lambda v: T.specify_shape(v, (2,)), V)


def test_flatten_keeps_an_empty_batch():
    assert run(lambda x: x.flatten(2), np.zeros((0, 2, 3))).shape == (0, 6)
