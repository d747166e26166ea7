"""Code written for NumPy's arrays gives the same values for variables, and has a gradient."""

import numpy as np
import pytest
import scipy.special
import scipy.stats
from numpy.testing import assert_allclose, assert_array_equal

import minitheano as theano
import minitheano.tensor as T
from tests.helpers import compiled, finite_differences, gradient, run, variable_for

A = np.random.default_rng(0).normal(size=(2, 3, 3))
PICKS = np.array([[[0, 2], [-1, 1], [1, 1]], [[2, 2], [0, 1], [-3, 0]]])
LABELS = np.array([[0, 2, 1], [1, 1, 2]])
INF = np.inf

# Each runs on the array `a` with `m` as NumPy, and on a variable with `m` as NumPy and as `T`.
SPELLINGS = """
m.matmul(a, a.mT)
m.matmul(a[:, None], a)
m.matmul(a[0, 0], a)
a.reshape(3, 6).mT
m.sign(a) * a
m.logaddexp(a, a[0].T)
m.logaddexp(1, a)
m.expand_dims(a, 1)
m.expand_dims(a, axis=(-1, 0, 3))
m.expand_dims(a[0, 0, 0], [0])
m.moveaxis(a, 0, -1)
m.moveaxis(a, (0, -1), (1, 0))
m.moveaxis(a, source=[2, 1, 0], destination=[1, 0, 2])
m.broadcast_to(a[0, 0, 0], 3)
m.broadcast_to(a[0, 0], a.shape)
m.broadcast_to(a[:, None], shape=(4, 2, 2, 3, 3))
m.flip(a)
m.flip(a, -1)
m.flip(a[:, None], axis=(0, 1)) + a
m.tril(a)
m.tril(a[0, 0], k=-1)
m.triu(a[:, :2], 1)
m.pad(a, 1)
m.pad(a, (0, 2), constant_values=a[0, 0, 0])
m.pad(a, ((1, 0), (0, 0), (2, 1)), "constant", constant_values=((1, 2), (3, 4), (5, 6)))
m.pad(a[0], np.array([[1], [2]]), constant_values=(a[1, 0, 0], 7))
m.pad(a[0, 0], (0, 7 - a.shape[0]))
m.take_along_axis(a, PICKS, -1)
m.take_along_axis(a, PICKS[:1].mT, axis=1)
m.take_along_axis(a[0][None], PICKS, axis=2)
m.take_along_axis(a, m.argsort(a, axis=0), axis=0)
m.take_along_axis(a, np.array([17, 0, 0], "uint8"), axis=None)
np.split(a, 3, axis=-1)[1]
np.split(a, 1)[0]
np.concatenate(np.split(a, [1, 9], axis=1)[::-1], axis=1)
np.split(a, indices_or_sections=np.array([-2, a.ndim]), axis=2)[1]
np.split(a, [a.shape[0]], 1)[0]
m.linalg.norm(a)
m.linalg.norm(a, keepdims=True)
m.linalg.norm(a, axis=-1, keepdims=True)
m.linalg.norm(a, 1, 0)
m.linalg.norm(a, 3.5, axis=1)
m.linalg.norm(a, -np.inf, axis=(2,))
m.linalg.norm(a, "fro", (0, 2))
m.linalg.norm(a, 1, (2, 0), True)
m.linalg.norm(a, -1, (0, 1))
m.linalg.norm(a, ord=np.inf, axis=(-1, -2))
m.linalg.norm(a[0], 2)
m.linalg.norm(a[0], -2, keepdims=True)
m.linalg.norm(a[:, 0], "nuc")
m.linalg.solve(a[0], a[1])
m.linalg.solve(a, a[0, 0])
m.linalg.solve(a, a[0, :, :2] ** 2)
m.linalg.solve(a[0], a**2)
m.linalg.solve(a[:, None], a**2)
m.linalg.inv(a)
m.linalg.det(a)
m.linalg.det(a[:, None] + a[0] ** 2)
m.linalg.slogdet(a).logabsdet
m.linalg.slogdet(a[0])[0] * m.linalg.slogdet(a[1])[1]
m.log(abs(m.linalg.det(a)))
m.linalg.cholesky(a + 9 * np.eye(3))
m.linalg.cholesky(a + 9 * np.eye(3), upper=True)
""".strip().splitlines()


def check(ours, reference):
    want, v = reference(A), variable_for(A)
    weights = np.random.default_rng(1).normal(size=np.shape(want))
    got, slope = compiled([v], [ours(v), T.grad((weights * ours(v)).sum(), v)])(A)
    assert_allclose(got, want, atol=1e-12, strict=True)
    numerical = finite_differences(lambda a: (weights * reference(a)).sum(), [A], 0)
    assert_allclose(slope, numerical, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("text", SPELLINGS)
def test_value_and_gradient(text):
    def write(a, m=np):
        return eval(text, globals(), {"a": a, "m": m})

    check(write, write)
    assert_allclose(run(lambda a: write(a, T), A), write(A), atol=1e-12)


@pytest.mark.parametrize("axis", [0, -1, (0, 2), None])
def test_along_any_axes(axis):
    check(lambda a: T.nnet.softmax(a, axis), lambda a: scipy.special.softmax(a, axis))
    check(lambda a: T.nnet.log_softmax(a, axis), lambda a: scipy.special.log_softmax(a, axis))
    check(
        lambda a: T.logsumexp(a, axis, keepdims=axis == 0),
        lambda a: scipy.special.logsumexp(a, axis, keepdims=axis == 0),
    )


def test_only_theanos_spellings_turn_a_vector_into_a_matrix():
    v = T.vector()
    assert T.nnet.softmax(v, axis=-1).ndim == T.nnet.log_softmax(v).ndim == 1
    assert T.nnet.softmax(v).ndim == T.nnet.logsoftmax(v).ndim == 2


def test_activations():
    check(T.nnet.silu, lambda a: a / (1 + np.exp(-a)))
    check(T.nnet.gelu, lambda a: a * scipy.stats.norm.cdf(a))
    check(
        lambda a: T.nnet.gelu(a, approximate=True),
        lambda a: a / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (a + 0.044715 * a**3))),
    )


@pytest.mark.parametrize("write", [T.nnet.silu, T.nnet.gelu, lambda x: T.nnet.gelu(x, True)])
def test_activations_become_a_relu_far_from_zero(write):
    far = np.array([-1e4, 1e4], "float32")
    assert_array_equal(run(write, far), np.maximum(far, 0), strict=True)
    assert_array_equal(gradient(write, far), [0, 1])


@pytest.mark.parametrize("part", [(), (0,), (0, 1), (None,)])
def test_cross_entropy_on_any_number_of_axes(part):
    def reference(a):
        logs = scipy.special.log_softmax(a[part], axis=-1)
        return -np.take_along_axis(logs, LABELS[part][..., None], -1)[..., 0]

    def ours(a):
        return T.nnet.categorical_crossentropy(T.nnet.softmax(a[part], -1), LABELS[part])

    check(ours, reference)


def test_cross_entropy_is_finite_with_huge_and_masked_scores():
    def cost(z):
        return T.nnet.categorical_crossentropy(T.nnet.softmax(z, axis=-1), [[0, 2], [1, 1]])

    z = np.array([[[0, 1000, -INF], [-INF, 0, 0]]] * 2)
    assert_allclose(run(cost, z), [[1000, np.log(2)], [0, np.log(2)]])
    want = [[[-1, 1, 0], [0, 0.5, -0.5]], [[0, 0, 0], [0, -0.5, 0.5]]]
    assert_allclose(gradient(cost, z), want)


def test_the_log_of_a_softmax_is_stable_along_any_axis():
    z = np.array([[0.0, 0.0], [1000.0, -INF]])
    assert_allclose(run(lambda v: T.log(T.nnet.softmax(v, 0)), z), [[-1000, 0], [0, -INF]])
    assert_allclose(gradient(lambda v: T.log(T.nnet.softmax(v, 0))[0], z), [[1, 0], [-1, 0]])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    "write",
    [
        lambda z: T.logsumexp(z, axis=1),
        lambda z: T.log(T.exp(z).sum(axis=1)),
        lambda z: np.logaddexp(z[:, 0], z[:, 1]),
    ],
)
def test_sums_of_exponentials_at_huge_and_infinite_arguments(write, dtype):
    z = np.array([[1000, 0], [-INF, 3], [-INF, -INF], [INF, 3], [INF, INF], [-INF, INF]], dtype)
    assert_array_equal(run(write, z), np.array([1000, 3, -INF, INF, INF, INF], dtype), strict=True)
    slopes = [[1, 0], [0, 1], [0.5, 0.5], [1, 0], [0.5, 0.5], [0, 1]]
    assert_allclose(gradient(write, z), slopes)
    curvature = gradient(lambda v: T.grad(write(v).sum(), v)[:, 0], np.zeros((2, 2), dtype))
    assert_allclose(curvature, [[0.25, -0.25]] * 2)


@pytest.mark.parametrize("dtype", ["bool", "int8", "float32"])
@pytest.mark.parametrize("write", [lambda a: np.pad(a, 1, constant_values=1.5), np.flip, np.tril])
def test_the_dtype_is_kept(write, dtype):
    a = np.array([[0, 1], [2, 3]], dtype)
    assert_array_equal(run(write, a), write(a), strict=True)


def test_theanos_names_keep_their_meaning():
    assert T.inv(T.constant([[2.0]])).eval() == 0.5
    assert [part.eval().tolist() for part in T.split(T.arange(3), [1, 2], 2)] == [[0], [1, 2]]
    assert (T.norm, T.solve, T.det) == (T.linalg.norm, T.linalg.solve, T.linalg.det)
    assert (T.slogdet, T.cholesky) == (T.linalg.slogdet, T.linalg.cholesky)


@pytest.mark.parametrize(
    ("text", "error", "words"),
    [
        ("a[0, 0].mT", ValueError, "no axis -2"),
        ("T.matmul(a, 2)", ValueError, "needs vectors or matrices"),
        ("T.expand_dims(a, 4)", ValueError, "out of bounds"),
        ("T.expand_dims(a, (0, 0))", ValueError, "repeated axis"),
        ("T.moveaxis(a, (0, 1), 2)", ValueError, "a position for each"),
        ("T.flip(a, 3)", ValueError, "out of bounds"),
        ("T.broadcast_to(a, (3, 3))", TypeError, "Cannot stretch"),
        ("T.broadcast_to(a, (2, 3, 4))", ValueError, "shape"),
        ("np.split(a, 2, axis=1)", ValueError, "into 2 equal pieces"),
        ("np.split(a, 0)", ValueError, "above 0"),
        ("np.split(a, a.shape[0])", ValueError, "known integer"),
        ("np.split(a, [0.5])", TypeError, "integer"),
        ("np.pad(a, 1, 'edge')", ValueError, "only the mode 'constant'"),
        ("np.pad(a, -1)", ValueError, "negative"),
        ("np.pad(a, 1.5)", TypeError, "integer"),
        ("np.pad(a, {0: 1})", TypeError, "dict"),
        ("np.pad(a, (1, 2, 3))", ValueError, "a pair for each"),
        ("np.pad(a, 1, constant_values=a)", TypeError, "scalars"),
        ("np.tril(a.sum())", TypeError, "needs a matrix"),
        ("np.take_along_axis(a, LABELS, 1)", TypeError, "3-d indices"),
        ("np.take_along_axis(a, a > 0, 1)", TypeError, "needs integers"),
        ("np.take_along_axis(a, PICKS + 1, 2)", IndexError, "out of bounds"),
        ("np.linalg.norm(a, 1)", ValueError, "no norm of order 1"),
        ("np.linalg.norm(a, 'nuc', 0)", ValueError, "no norm of order 'nuc'"),
        ("np.linalg.norm(a[0], 3)", ValueError, "no norm of order 3"),
        ("np.linalg.inv(a[0, 0])", TypeError, "takes a matrix"),
        ("np.linalg.det(a[:, :2])", ValueError, "shape"),
        ("np.linalg.solve(a, a[:1])", ValueError, "shape"),
        ("np.linalg.solve(a, 1)", TypeError, "takes a matrix"),
        ("np.linalg.cholesky(-a @ a.mT)", ValueError, "positive definite"),
        ("np.einsum('ijk', a, out=A)", TypeError, "out"),
        ("T.einsum('ijk')", TypeError, "subscripts and operands"),
        ("T.einsum(a, 'ijk')", ValueError, "labels are a string"),
        ("T.logsumexp(a, 3)", ValueError, "no axis 3"),
        ("T.nnet.softmax(a, 3)", ValueError, "no axis 3"),
        ("T.nnet.gelu(a, 'none')", TypeError, "True or False"),
        ("T.nnet.categorical_crossentropy(a, [0, 1])", TypeError, "one axis fewer"),
        ("T.nnet.categorical_crossentropy(a, LABELS[:, :2])", ValueError, "shape"),
        ("T.nnet.categorical_crossentropy(a, -LABELS)", ValueError, "numbered from 0"),
    ],
)
def test_bad_input(text, error, words):
    with pytest.raises(error, match=words):
        run(lambda a: eval(text, globals(), {"a": a}), A)


def test_formulas():
    x, y, z, a = T.dscalar("x"), T.dscalar("y"), T.dvector("z"), T.dtensor3("a")
    assert str(theano.formula(T.grad(T.logsumexp(z), z))) == "softmax(z)"
    assert str(theano.formula(T.grad(T.logaddexp(x, y), x))) == "sigmoid(x - y)"
    assert str(theano.formula(T.det(a).sum())) == "sum(det(a))"  # a stack has several
    assert str(theano.formula(T.solve(a, a))) == "solve(a, a)"
