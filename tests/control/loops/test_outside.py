"""What is built on a loop sees the world outside that loop once."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import minitheano as theano
import minitheano.tensor as T
from minitheano.compile.ops import as_op
from minitheano.gradient import DisconnectedInputError, grad_clip
from minitheano.ifelse import ifelse
from minitheano.sandbox.rng_mrg import MRG_RandomStreams
from minitheano.scan_module.scan_op import Scan
from minitheano.tensor.shared_randomstreams import RandomStreams

both_streams = pytest.mark.parametrize("streams", [RandomStreams, MRG_RandomStreams])


def counter(start=1.0):
    count = theano.shared(start)
    count.default_update = count + 1
    return count


def noise(rng, *shape):
    return rng.uniform(shape, dtype="float64")


@both_streams
def test_the_jacobian_and_hessian_of_a_noisy_loop_use_its_own_draws(streams):
    x, rng = T.dvector("x"), streams(3)
    y, updates = theano.scan(lambda a: a**2 * noise(rng, 1)[0], x)
    f = theano.function([x], [y, T.jacobian(y, x), T.hessian(y.sum(), x)], updates=updates)
    for _ in range(2):
        draws, jacobian, hessian = f(np.ones(4))
        assert_allclose(jacobian, 2 * np.diag(draws))
        assert_allclose(hessian, 2 * np.diag(draws))


def test_a_jacobian_does_not_run_a_default_update_for_each_row():
    x, count = T.dvector("x"), counter()
    f = theano.function([x], T.jacobian(x * count, x))
    assert_allclose([f(np.ones(3)), f(np.ones(3))], [np.eye(3), 2 * np.eye(3)])


def test_the_jacobian_of_a_loop_that_updates_a_shared_variable():
    x, count = T.dvector("x"), counter()
    y, updates = theano.scan(lambda a: a * count, x)
    f = theano.function([x], T.jacobian(y, x), updates=updates)
    assert_allclose(f(np.ones(3)), np.diag([1, 2, 3]))
    assert count.get_value() == 4


# Each gives the arguments of a loop of six steps, from a stream and a counter.
LOOPS = {
    "a random sequence": lambda rng, count: (T.add, noise(rng, 6), T.zeros(())),
    "a random non-sequence": lambda rng, count: (T.add, T.arange(6.0), None, noise(rng, 2)),
    "a random first value": lambda rng, count: (T.add, T.arange(6.0), noise(rng, 2)),
    "a draw in the step": lambda rng, count: (lambda v: v + noise(rng, 2), T.arange(6.0)),
    "a counter in a sequence": lambda rng, count: (T.neg, T.arange(6.0) * count),
    "a counter in a non-sequence": lambda rng, count: (T.add, T.arange(6.0), None, 2 * count),
    "a counter as a non-sequence": lambda rng, count: (T.add, T.arange(6.0), None, count),
    "a counter in both": lambda rng, count: (lambda v: v + count, T.arange(6.0) * count),
    "a counting sequence": lambda rng, count: (T.neg, counter(np.arange(6.0))),
    "a shorter second sequence": lambda rng, count: (T.add, [T.arange(9.0), noise(rng, 6)]),
}


@pytest.mark.parametrize("case", LOOPS)
def test_checkpoints_draw_and_count_as_a_plain_loop_does(case):
    results = []
    for loop, options in [(theano.scan, {}), (theano.scan_checkpoints, {"save_every_N": 2})]:
        rows, updates = loop(*LOOPS[case](RandomStreams(1), counter()), **options)
        f = theano.function([], rows, updates=updates)
        results.append(np.array([f(), f()]))
    assert_allclose(results[1], results[0][:, 1::2])


def test_checkpoints_read_their_counts_once():
    steps, length = counter(5), counter(2)
    rows, _ = theano.scan_checkpoints(
        lambda h: h + 1, None, T.zeros(()), n_steps=steps, save_every_N=length
    )
    f = theano.function([], rows)
    assert [f().tolist(), f().tolist()] == [[2, 4, 5], [3, 6]]


def test_a_draw_shaped_by_a_step_advances_without_the_updates_of_the_checkpoints():
    x, rng = T.dmatrix("x"), RandomStreams(1)
    rows, _ = theano.scan_checkpoints(lambda v: rng.uniform(v.shape), x, save_every_N=2)
    f = theano.function([x], rows)
    assert len(np.unique([f(np.ones((4, 1))), f(np.ones((4, 1)))])) == 4


def test_checkpoints_refuse_until():
    with pytest.raises(ValueError, match="until"):
        theano.scan_checkpoints(lambda v: (v, theano.scan_module.until(v > 1)), T.arange(6))


@pytest.mark.parametrize("c", [0, 1])
def test_forward_mode_through_an_ifelse_of_a_loop(c):
    x, flag, v = T.dvector("x"), T.iscalar("flag"), T.constant([1.0, 2.0, 3.0])
    h, _ = theano.scan(T.add, x, T.zeros(()))
    for chosen in (ifelse(flag, h + 1, h), ifelse(flag, h, h + 1)):
        zeros = T.zeros_like(chosen)
        by_hand = T.Lop(T.Lop(chosen, x, zeros), zeros, v)
        f = theano.function([x, flag], [T.Rop(chosen, x, v), by_hand])
        assert_allclose(f(np.ones(3), c), [[1, 3, 6]] * 2)


@pytest.mark.parametrize("loop", [theano.scan, theano.scan_checkpoints])
def test_what_a_step_reaches_back_to_clips_at_each_step_but_runs_once(loop):
    calls, x, w = [], T.dvector("x"), T.dscalar("w")

    @as_op([T.dscalar], [T.dscalar])
    def noted(value):
        calls.append(value)
        return value

    factor = 2 * grad_clip(w, -1, 1) * noted(theano.shared(1.0))
    totals, _ = loop(lambda v, total: total + v * factor, x, T.zeros(()))
    assert totals[-1].eval({x: [3, 3, 3], w: 1}) == 18
    assert len(calls) == 1
    assert totals.eval({x: [], w: 1}).size == 0
    assert T.grad(totals[-1], w).eval({x: [3, 3, 3], w: 1}) == 3


def test_a_non_sequence_that_the_step_ignores_is_an_input_without_a_gradient():
    x, w = T.dvector("x"), T.dscalar("w")
    y, _ = theano.scan(lambda a, *_: a * 2, x, non_sequences=[w + 1, 3])
    assert theano.function([x, w], y)([1, 2], 3).tolist() == [2, 4]
    with pytest.raises(DisconnectedInputError):
        T.grad(y.sum(), w)


def test_a_library_can_walk_into_a_loop():
    def step(v):
        doubled = 2 * v
        doubled.name = "doubled"
        return doubled + 1

    op = theano.scan(step, T.dvector("x"))[0].owner.op
    assert isinstance(op, Scan)
    inside = theano.gof.graph.ancestors(op.outputs)
    assert "doubled" in [v.name for v in inside]
    assert set(op.inputs) < set(inside)
