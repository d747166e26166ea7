"""Every figure here is from Theano 1.0.5."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import minitheano as theano
import minitheano.tensor as T
from minitheano.sandbox.rng_mrg import MRG_RandomStreams

P = np.array([[0.1, 0.2, 0.3, 0.4], [0.5, 0.25, 0.125, 0.125]])

# For the first two draws from the seed 234: the sum of each entry times its position, from 1.
CHECKSUMS = [
    (lambda s: s.uniform(()), [0.44990408421, 0.44760830607]),
    (lambda s: s.uniform((3,)), [3.4319041651, 3.1910881675]),
    (lambda s: s.uniform((7, 11), -1, 3), [3606.0211871, 3335.1708788]),
    (lambda s: s.uniform((2500,), nstreams=1), [1542713.8619, 1571939.6609]),
    (lambda s: s.uniform((T.constant(7), 5000)), [305416568.24, 307774691.11]),
    (lambda s: s.uniform((np.int64(20),)), [118.14464975, 70.693632191]),
    (lambda s: s.uniform((9,), dtype="float16"), [23.26159668, 29.036132812]),
    (lambda s: s.normal((3, 5), 1, 2), [20.639304982, 139.78671939]),
    (lambda s: s.normal((41,), truncate=True, nstreams=4), [124.32078245, 187.31925021]),
    (lambda s: s.truncated_normal((40,), 1, 2), [628.0399979, 704.87609756]),
    (lambda s: s.binomial((2, 4), p=P), [5.0, 24.0]),
    (lambda s: s.multinomial(pvals=P, n=9), [81.0, 68.0]),
    (lambda s: s.choice(3, p=P, replace=False), [32.0, 25.0]),
    (lambda s: s.multinomial_wo_replacement(n=2, pvals=P, nstreams=1), [12.0, 14.0]),
]


@pytest.mark.parametrize(("make", "checksums"), CHECKSUMS)
def test_draws_are_those_of_theano_and_seed_repeats_them(make, checksums):
    stream = MRG_RandomStreams(234)
    f = theano.function([], make(stream))
    for _ in range(2):
        draws = [f().ravel().astype("float64") for _ in checksums]
        assert_allclose([x @ np.arange(1, x.size + 1) for x in draws], checksums, rtol=1e-9)
        stream.seed()


def test_float32_draws_and_states_are_exact():
    stream = MRG_RandomStreams([234] * 6)
    u = stream.uniform((3,), dtype="float32")
    assert (u.eval() * 2**24).tolist() == [7548137.5, 5137968.5, 13251240]
    assert_array_equal(
        [stream.rstate, u.rstate.get_value()[2]],
        [
            [1272953745, 1280499058, 107112410, 1182066990, 1703886948, 139386023],
            [1408195058, 897902406, 1118436668, 1859519921, 575077299, 634078435],
        ],
    )


def test_a_loop_draws_at_each_step():
    stream = MRG_RandomStreams(234)
    sums, updates = theano.scan(lambda h: h + stream.uniform(h.shape), None, T.zeros(2), n_steps=3)
    f = theano.function([], sums[-1], updates=updates)
    assert_allclose([f(), f()], [[1.61721967, 0.51515967], [1.68061155, 1.78615612]])


def test_state_can_be_copied_from_one_graph_to_another():
    first, second = MRG_RandomStreams(1), MRG_RandomStreams(2)
    f, g = (theano.function([], stream.normal((3,))) for stream in (first, second))
    f()
    second.rstate = first.rstate
    for (source, _, _, _), (target, *_) in zip(first.state_updates, second.updates(), strict=True):
        target.set_value(source.get_value())
    assert_array_equal(f(), g())
    assert_array_equal(first.uniform((3,)).eval(), second.uniform((3,)).eval())


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda s: s.seed(0), ValueError, "between 1 and"),
        (lambda s: s.seed(2**31), ValueError, "between 1 and"),
        (lambda s: s.seed([0, 0, 0, 1, 1, 1]), ValueError, "all 0"),
        (lambda s: s.seed(1.5), TypeError, "one integer"),
        (lambda s: s.uniform((2,), nstreams=0), ValueError, "nstreams"),
        (lambda s: s.uniform((2,), dtype="int32"), TypeError, "float"),
        (lambda s: s.normal((-1,)), ValueError, "negative"),
        (lambda s: s.normal((2,), mean=1), TypeError, "mean"),
        (lambda s: s.multinomial((2,), pvals=P), ValueError, "no size"),
        (lambda s: s.choice(p=P), NotImplementedError, "replace=False"),
        (lambda s: s.choice(5, p=P, replace=False).eval(), ValueError, "fewer than 5"),
        (lambda s: s.choice(1, p=-P, replace=False).eval(), ValueError, "negative"),
    ],
)
def test_bad_arguments_are_refused(make, error, message):
    with pytest.raises(error, match=message):
        make(MRG_RandomStreams(1))
