import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import minitheano as theano
import minitheano.tensor as T
from minitheano.sandbox.rng_mrg import MRG_RandomStreams
from minitheano.tensor.shared_randomstreams import RandomStreams

both_kinds = pytest.mark.parametrize("kind", [RandomStreams, MRG_RandomStreams])

# The first two draws of Theano 1.0.5, from RandomStreams(234).
THEANO_DRAWS = [
    (lambda s: s.uniform((2,)), [[0.12672381, 0.97091597], [0.13989098, 0.88754825]]),
    (
        lambda s: s.normal((3,), 1, 2),
        [[0.46583516, -2.98664644, 0.07909948], [-1.99531192, -2.34168157, 0.13986978]],
    ),
    (lambda s: s.binomial((4,), 10, 0.3), [[1, 6, 1, 5], [2, 3, 2, 3]]),
    (lambda s: s.binomial(p=np.array([0.1, 0.9, 0.5, 0.5])), [[0, 0, 0, 1], [0, 1, 0, 0]]),
    (lambda s: s.poisson((4,), 3.0), [[2, 3, 3, 7], [2, 2, 3, 8]]),
    (lambda s: s.random_integers((4,), 1, 6), [[5, 2, 1, 3], [6, 2, 6, 3]]),
    (
        lambda s: s.multinomial((2,), 5, [0.2, 0.3, 0.5]),
        [[[0, 4, 1], [0, 3, 2]], [[0, 2, 3], [0, 2, 3]]],
    ),
    (
        lambda s: s.multinomial(n=9, pvals=np.array([[0.5, 0.5, 0], [0.1, 0.1, 0.8]])),
        [[[3, 6, 0], [0, 2, 7]], [[4, 5, 0], [0, 1, 8]]],
    ),
    (lambda s: s.choice((4,), 5), [[4, 1, 0, 2], [1, 2, 3, 1]]),
    (lambda s: s.choice((3,), np.array([7, 8, 9]), replace=False), [[8, 9, 7], [9, 7, 8]]),
    (lambda s: s.choice((4,), 3, p=[0.1, 0.3, 0.6]), [[1, 2, 1, 2], [1, 2, 1, 2]]),
    (lambda s: s.permutation(n=5), [[3, 0, 1, 2, 4], [0, 3, 1, 4, 2]]),
    (lambda s: s.permutation((2,), 3), [[[1, 2, 0], [2, 0, 1]], [[1, 0, 2], [0, 2, 1]]]),
    (
        lambda s: s.shuffle_row_elements(np.arange(6).reshape(2, 3)),
        [[[1, 2, 0], [5, 3, 4]], [[1, 0, 2], [3, 5, 4]]],
    ),
]


@pytest.mark.parametrize(("make", "draws"), THEANO_DRAWS)
def test_draws_are_those_of_theano(make, draws):
    f = theano.function([], make(RandomStreams(234)))
    assert_allclose([f(), f()], draws, atol=1e-8)


@both_kinds
def test_a_variable_draws_once_per_call(kind):
    u = kind(1).uniform((3,))
    f = theano.function([], [u, u + u - 2 * u])
    (first, difference), (second, _) = f(), f()
    assert not difference.any()
    assert not np.isin(first, second).any()
    frozen = theano.function([], u, no_default_updates=True)
    assert_array_equal(frozen(), frozen())


@both_kinds
def test_seed_restarts_every_variable(kind):
    def two_draws(stream):
        return theano.function([], [stream.normal((3,)), stream.uniform((3,))])

    stream = kind(1)
    f = two_draws(stream)
    f()
    stream.seed(7)
    assert_array_equal(f(), two_draws(kind(7))())


def test_the_state_is_a_numpy_generator():
    z = RandomStreams(1).normal((3,))
    f, twin = theano.function([], z), np.random.RandomState(5)
    z.rng.set_value(np.random.RandomState(5))
    assert_array_equal(f(), twin.normal(size=3))
    z.rng.get_value().seed(0)  # a copy
    assert_array_equal(f(), twin.normal(size=3))
    z.rng.get_value(borrow=True).seed(9)
    assert_array_equal([f(), f()], np.random.RandomState(9).normal(size=(2, 3)))
    with pytest.raises(TypeError, match="RandomState"):
        z.rng.set_value(5)


def test_a_failed_call_draws_nothing():
    i = T.lscalar("i")
    f = theano.function([i], RandomStreams(234).uniform((2,))[i])
    with pytest.raises(IndexError):
        f(2)
    assert_allclose(f(0), 0.12672381)


@both_kinds
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_goes_on_from_the_same_state(kind, duplicate):
    stream = kind(1)
    f = theano.function([], stream.normal((3,)))
    first = f()
    other_stream, other = duplicate((stream, f))
    assert_array_equal(other(), f())
    other_stream.seed(1)
    assert_array_equal(other(), first)
    assert_array_equal(other_stream.uniform((2,)).eval(), stream.uniform((2,)).eval())
    assert b"minitheano.ops" not in pickle.dumps((stream, f))


@both_kinds
def test_sizes_may_be_symbolic_and_dtypes_follow_floatx(kind, float32):
    x, stream = T.matrix("x"), kind(1)
    noises = [stream.uniform(x.shape), stream.normal((x.shape[0], 1), avg=x[:, 0, None], std=0.1)]
    f = theano.function([x], [x * noise for noise in noises])
    assert [(y.shape, y.dtype) for y in f(np.ones((2, 3), "float32"))] == [((2, 3), "float32")] * 2


@pytest.mark.filterwarnings("ignore:The gradient for p is always zero")
@both_kinds
def test_gradients_pass_through_a_normal_draw_but_not_a_coin(kind):
    mean, deviation, p = T.dvectors("mean", "deviation", "p")
    stream = kind(1)
    z = stream.normal(mean.shape, mean, deviation)
    coin = stream.binomial(p.shape, p=p, dtype="float64")
    f = theano.function([mean, deviation, p], [z, *T.grad((z + coin).sum(), [mean, deviation, p])])
    value, by_mean, by_deviation, by_p = f([1, 2], [3, 4], [0.5, 0.5])
    assert_allclose([by_mean, by_deviation, by_p], [[1, 1], (value - [1, 2]) / [3, 4], [0, 0]])


@both_kinds
@pytest.mark.parametrize("method", ["normal", "uniform"])
def test_givens_reach_constant_parameters(kind, method):
    zero, one = T.constant(0.0), T.constant(1.0)
    draw, plain = getattr(kind(1), method)((2,), zero, one), getattr(kind(1), method)((2,))
    f = theano.function([], draw, givens={zero: 100.0, one: 110.0})
    assert_allclose(f(), 100 + (110 if method == "normal" else 10) * plain.eval())


def dropout(stream, x):
    return x * stream.binomial(x.shape, p=0.5)


def dropout_in_a_loop(stream, x):
    return theano.scan(lambda h: dropout(stream, h), outputs_info=x, n_steps=2)[0][-1]


@both_kinds
@pytest.mark.parametrize("layer", [dropout, dropout_in_a_loop])
def test_a_clone_draws_as_its_original_would_without_the_replaced_input(kind, layer):
    x, other = T.dvectors("x", "other")
    cloned = theano.function([other], theano.clone(layer(kind(1), x), {x: other}))
    original = theano.function([x], layer(kind(1), x))
    draws = [cloned(np.ones(50)) for _ in range(3)]
    assert_array_equal(draws, [original(np.ones(50)) for _ in range(3)])
    assert len(np.unique(draws, axis=0)) == 3


@both_kinds
def test_a_clone_inside_a_loop_draws_at_each_step(kind):
    x, rows = T.dvector("x"), T.dmatrix("rows")
    dropped, original = dropout(kind(1), x), theano.function([x], dropout(kind(1), x))
    masks, updates = theano.map(lambda row: theano.clone(dropped, {x: row}), rows)
    f = theano.function([rows], masks, updates=updates)
    assert_array_equal(f(np.ones((3, 50))), [original(np.ones(50)) for _ in range(3)])


@pytest.mark.parametrize("borrow", [False, True])
def test_shared_takes_a_generator(borrow):
    rng = np.random.RandomState(1)
    state = theano.shared(rng, "mine", borrow=borrow)
    rng.seed(2)
    assert state.name == "mine"
    assert state.get_value().rand() == np.random.RandomState(2 if borrow else 1).rand()


COUNT, CHANCES = 20000, np.array([0.2, 0.0, 0.3, 0.5])
ROWS = np.tile(CHANCES, (COUNT, 1))


@pytest.mark.parametrize(
    ("make", "mean", "variance"),
    [
        (lambda s: s.uniform((COUNT,), -1, 3), 1, 16 / 12),
        (lambda s: s.normal((COUNT,), 1, 2), 1, 4),
        (lambda s: s.binomial(p=ROWS), CHANCES, CHANCES * (1 - CHANCES)),
        (lambda s: s.binomial((COUNT,), n=4, p=0.25), 1, 0.75),
        (lambda s: s.multinomial(pvals=ROWS, n=3), 3 * CHANCES, 3 * CHANCES * (1 - CHANCES)),
        (lambda s: s.choice(1, p=ROWS / 2, replace=False), 2.1, 1.29),
        (lambda s: s.truncated_normal((COUNT,), 1, 2), 1, 4),
        (lambda s: s.choice(2, p=ROWS, replace=False)[:, 0], 2.1, 1.29),
    ],
)
def test_mrg_streams_have_the_right_moments(make, mean, variance):
    values = make(MRG_RandomStreams(1)).eval()
    assert_allclose(values.mean(0), mean, rtol=0.05)
    assert_allclose(values.var(0), variance, rtol=0.05)


def test_mrg_uniform_stays_clear_of_its_ends_after_rounding():
    values = MRG_RandomStreams(1).uniform((COUNT,), dtype="float16").eval()
    assert values.min() > 0 and values.max() < 1


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: RandomStreams(1).uniform((2.5,)), TypeError, "integer"),
        (lambda: RandomStreams(1).normal((2,), np.ones((2, 2))), ValueError, "fewer axes"),
        (lambda: RandomStreams(1).multinomial(pvals=[0.9, 0.9]), ValueError, "probabilities"),
        (lambda: RandomStreams(1).binomial((2,), p=1.5), ValueError, "binomial"),
        (lambda: MRG_RandomStreams(1).multinomial(pvals=CHANCES), NotImplementedError, "matrix"),
    ],
)
def test_bad_arguments_are_refused(make, error, message):
    with pytest.raises(error, match=message):
        make().eval()
