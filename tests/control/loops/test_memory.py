"""A loop's memory follows what is read of it, and not the number of its steps."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose

import minitheano as theano
import minitheano.tensor as T
from minitheano.compiler.evaluate import evaluate


def peak_mb(f, *arguments):
    tracemalloc.start()
    try:
        f(*arguments)
        return tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()


def iterated(w, steps, **options):
    return theano.scan(lambda h: T.tanh(h * w + 0.1), outputs_info=w, n_steps=steps, **options)[0]


ENDS = {
    "-2": lambda h: h[-1] - h[-2],
    "-1, 0": lambda h: h[-1, 0],
    "-3:": lambda h: h[-3:],
    "-4:-1, 1:": lambda h: h[-4:-1, 1:],
    ":-3:-1": lambda h: h[:-3:-1],
    "-5::2": lambda h: h[-5::2],
    "list": lambda h: h[[-1, -3]],
    "width": lambda h: h[-1] / h.shape[1],
}
OTHERS = [lambda h: h[-3:4], lambda h: h[-2::-1], lambda h: h[:-1], lambda h: h[[-1, 0]]]


@pytest.mark.parametrize("end", ENDS)
def test_reading_the_end_of_a_loop_keeps_only_its_end(end):
    w = T.dmatrix("w")
    f = theano.function([w], ENDS[end](iterated(w, 200)))
    assert peak_mb(f, np.full((100, 100), 0.1)) < 3  # all the steps take 16 MB


@pytest.mark.parametrize("read", [*ENDS.values(), *OTHERS])
def test_any_part_of_a_loop_is_that_part_of_the_whole(read):
    w, n, given = T.dvector("w"), T.lscalar("n"), np.array([0.9, -0.5])
    h = iterated(w, n)
    whole, part = theano.function([w, n], h), theano.function([w, n], read(h))
    for steps in range(8):
        try:
            want = read(whole(given, steps))
        except IndexError:
            with pytest.raises(IndexError):
                part(given, steps)
        else:
            assert_allclose(part(given, steps), want, strict=True)


def test_rows_that_are_dropped_must_still_keep_their_shape():
    x = T.dvector("x")
    rows, _ = theano.map(lambda n: x[:n], T.as_tensor_variable([1, 2, 2]))
    with pytest.raises(ValueError, match="keep its shape"):
        rows[-1].eval({x: [1, 2]})


@pytest.mark.parametrize("end", ["-2", "-1, 0", "-3:"])
def test_a_truncated_gradient_keeps_only_the_steps_that_it_goes_back(end):
    w = T.dmatrix("w")
    cost = ENDS[end](iterated(w, 200, truncate_gradient=3)).sum()
    assert peak_mb(theano.function([w], [cost, T.grad(cost, w)]), np.full((100, 100), 0.1)) < 4


@pytest.mark.parametrize("back", [0, 1, 2, 9])
@pytest.mark.parametrize("read", [*ENDS.values(), *OTHERS])
def test_a_truncated_gradient_is_that_of_the_last_steps(read, back):
    w, given = T.dvector("w"), np.array([0.9, -0.5])
    # Entry j of h depends only on entry j of w, so one vector holds the slopes of a step.
    h, slopes = given, [np.ones(2)]
    for t in range(6):
        before, h = h, np.tanh(h * given + 0.1)
        slopes.append((1 - h**2) * (slopes[-1] * given + before) * (t >= 6 - back))
    want = [read(np.array(slopes[1:]) * entry).sum() for entry in np.eye(2)]
    slope = T.grad(read(iterated(w, 6, truncate_gradient=back)).sum(), w)
    assert_allclose(slope.eval({w: given}), want, atol=1e-14)
    assert_allclose(evaluate([slope], {w: given})[slope], want, atol=1e-14)


@pytest.mark.parametrize(
    "step",
    [
        lambda row, w: T.dot(T.tanh(T.dot(row, w)), w[0]),
        lambda row, w: T.dot(row, w)[:2],
        lambda row, w: T.dot(w.T, row).sum(),
        lambda row, w: w[row.argmax()].sum(),
        lambda row, w: T.dot(row[:, None] * w, w[0]),
    ],
)
def test_hoisting_keeps_within_its_budget(step):
    x, w = T.dmatrices("x", "w")
    f = theano.function([x, w], theano.map(step, x, w)[0])
    assert peak_mb(f, np.zeros((1500, 4)), np.ones((4, 4096))) < 10  # one batch of all takes 49 MB
