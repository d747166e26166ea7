"""Large tables: the update of one that is looked up stays sparse, and a loop writes in place."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import minitheano as theano
import minitheano.tensor as T
from minitheano.ifelse import ifelse
from tests.compiler.test_updates import peak_bytes
from tests.helpers import written

START = np.random.default_rng(0).normal(size=(20_000, 4))
WORDS = np.array([7, -1, 7, 19_999, 3, 7])  # two rows are named more than once
DENSE = theano.Mode().excluding("sparse_updates")


def is_sparse(f, *arguments):
    return peak_bytes(lambda: f(*arguments)) < START.nbytes / 8


def squares(rows):
    return (rows**2).sum() / 2  # so that the gradient of each row is that row


def looked_up(*lookups, start=START):
    """The gradient of the sum of `squares(table[where])`, over the lookups."""
    gradient = np.zeros_like(start)
    for where in lookups:
        np.add.at(gradient, where, start[where])
    return gradient


def in_a_loop(step, sequence):
    return theano.scan(step, sequence)[0].sum()


# The cost of a table w and indices i, and the lookups that it makes.
COSTS = {
    "rows": (lambda w, i: squares(w[i]), [WORDS]),
    "one row": (lambda w, i: squares(w[i[1]]), [-1]),
    "entries": (lambda w, i: squares(w[i, i % 4]), [(WORDS, WORDS % 4)]),
    "a matrix of indices": (lambda w, i: squares(w[i.reshape((2, 3)), :]), [WORDS]),
    "two lookups": (lambda w, i: squares(w[i]) + squares(w[i[:2] + 1]), [WORDS, [8, 0]]),
    "a bad index in the other branch": (
        lambda w, i: ifelse(i[0] > 0, squares(w[i]), squares(w[i * 99_999])),
        [WORDS],
    ),
    "no lookup in this branch": (lambda w, i: ifelse(i[0] < 0, squares(w[i]), 1.0), []),
    "a loop": (lambda w, i: in_a_loop(lambda k: squares(w[k]), i), [WORDS]),
    "a loop over batches": (
        lambda w, i: in_a_loop(lambda k: squares(w[k]) + squares(w[k[0]]), i.reshape((2, 3))),
        [WORDS, WORDS[::3]],
    ),
    "a loop of no steps": (
        lambda w, i: in_a_loop(lambda k: squares(w[k]), i.reshape((2, 3))[:0]),
        [],
    ),
    "a loop in a branch": (
        lambda w, i: ifelse(i[0] > 0, in_a_loop(lambda k: squares(w[k]), i), squares(w[i[0]])),
        [WORDS],
    ),
}


@pytest.mark.parametrize("cost, lookups", COSTS.values(), ids=COSTS)
def test_gradient_descent_on_a_lookup_touches_only_its_rows(cost, lookups):
    table, i, rate = theano.shared(START), T.lvector(), T.dscalar()
    f = theano.function([i, rate], updates={table: table - rate * T.grad(cost(table, i), table)})
    f(WORDS, 0.1)
    assert_allclose(table.get_value(), START - 0.1 * looked_up(*lookups), rtol=1e-14)
    assert is_sparse(f, WORDS, 0.1)


# The update of a table w with the gradient g, and whether it leaves most rows as they are.
UPDATES = {
    "added": (lambda xp, w, g: -g / 3 + w, True),
    "clipped": (lambda xp, w, g: w - 0.1 * xp.clip(g, -0.5, 0.5), True),
    "normalised": (lambda xp, w, g: w - g / (abs(g) + 0.5), True),
    "decay": (lambda xp, w, g: w - 0.1 * (g + 0.5 * w), False),
    "shrunk": (lambda xp, w, g: 0.5 * w - g, False),
    "shifted": (lambda xp, w, g: w - (g + 1), False),
    "negated": (lambda xp, w, g: g - w, False),
    "doubled": (lambda xp, w, g: (w - g) + w, False),
    "replaced": (lambda xp, w, g: 2 * g, False),
}


@pytest.mark.parametrize("update, keeps_most_rows", UPDATES.values(), ids=UPDATES)
def test_an_update_is_sparse_only_if_it_keeps_the_other_rows(update, keeps_most_rows):
    table, i = theano.shared(START), T.lvector()
    f = theano.function([i], updates={table: update(T, table, T.grad(squares(table[i]), table))})
    f(WORDS)
    assert_allclose(table.get_value(), update(np, START, looked_up(WORDS)), atol=1e-14)
    assert is_sparse(f, WORDS) == keeps_most_rows


def descent(start=START, mode=None):
    table, i, rate = theano.shared(start), T.ivector(), T.scalar(dtype=start.dtype)
    new = table - rate * T.grad(squares(table[i]), table)
    return table, theano.function([i, rate], updates={table: new}, mode=mode)


@pytest.mark.parametrize("rate", [0.1, 0, np.inf, np.nan])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("words", [WORDS.tolist(), [], [5] * 500, list(range(-3000, 3000))])
def test_every_digit_is_that_of_the_dense_update(rate, dtype, words):
    start, rate, words = START.astype(dtype), np.array(rate, dtype), np.array(words, "int32")
    table, f = descent(start)
    f(words, rate)
    with np.errstate(invalid="ignore"):
        assert_array_equal(table.get_value(), start - rate * looked_up(words, start=start))


def test_the_pass_can_be_switched_off():
    assert not is_sparse(descent(mode=DENSE)[1], [1], 0.1)


def test_momentum_goes_on_moving_rows_that_are_no_longer_looked_up():
    table, speed, i = theano.shared(START), theano.shared(0 * START), T.lvector()
    new_speed = 0.5 * speed - T.grad(squares(table[i]), table)
    f = theano.function([i], updates={speed: new_speed, table: table + new_speed})
    f([1]), f([2])
    assert_allclose(table.get_value(), START - 1.5 * looked_up([1]) - looked_up([2]))


@pytest.mark.parametrize("read", [lambda new: new[[7, 8, -1]], lambda new: new.sum(axis=0)])
def test_the_new_table_can_be_read_in_the_same_call(read):
    table, i = theano.shared(START), T.lvector()
    new = table - 0.1 * T.grad(squares(table[i]), table)
    f = theano.function([i], [read(new), table[7]], updates={table: new})
    want = START - 0.1 * looked_up(WORDS)
    got, old_row = f(WORDS)
    assert_allclose(got, read(want))
    assert_array_equal(old_row, START[7])
    assert_array_equal(table.get_value(), want)
    assert is_sparse(f, WORDS) == (got.ndim == 2)


def test_an_update_may_be_skipped_and_may_keep_a_row_at_zero():
    table, i, learns = theano.shared(START), T.lvector(), T.bscalar()
    new = ifelse(learns, table - T.grad(squares(table[i]), table), table)
    f = theano.function([i, learns], updates={table: T.set_subtensor(new[0], 0)})
    f([99_999], 0), f(WORDS, 1)
    assert_array_equal(table.get_value(), np.vstack([[0] * 4, (START - looked_up(WORDS))[1:]]))
    assert is_sparse(f, WORDS, 1)


def test_the_second_derivative_of_a_lookup_in_a_loop():
    table, i = theano.shared(START), T.lvector()
    gradient = T.grad(in_a_loop(lambda k: (table[k] ** 3).sum() / 6, i), table)
    assert_allclose(T.grad(gradient.sum(), table).eval({i: WORDS}), looked_up(WORDS))


def stepping(table, i):
    return {table: table - 0.1 * T.grad(squares(table[i]), table)}


def scattering(table, i):
    return {table: table + T.inc_subtensor(T.zeros_like(table)[i], 1)}


def writing_rows(table, i):
    return theano.scan(lambda k: {table: T.inc_subtensor(table[k], 1)}, i)[1]


@pytest.mark.parametrize("updates", [stepping, scattering, writing_rows])
def test_a_failed_call_changes_nothing_and_a_held_array_never_changes(updates):
    first, second, i, j = theano.shared(START), theano.shared(START), *T.lvectors(2)
    f = theano.function([i, j], updates={**updates(first, i), **updates(second, j)})
    for bad in (20_000, -20_001):
        with pytest.raises(IndexError, match="Cannot compute"):
            f(WORDS, [1, 2, bad])
        assert_array_equal([first.get_value(), second.get_value()], [START, START])
    held = first.get_value(borrow=True)[3:]
    f(WORDS, WORDS)
    assert_array_equal(held, START[3:])
    assert (first.get_value()[7] != START[7]).all()


def twice(xp, w, k):
    once = written(xp, w, k, w[k] + 1)
    return once[k].sum(), written(xp, once, k - 1, once[k] * 2)


# A step of a loop, which gives an output and the new table.
STEPS = {
    "emits the old row": lambda xp, w, k: (w[k], written(xp, w, k, w[k] + 1)),
    "reads another row": lambda xp, w, k: (w[k - 1].sum(), written(xp, w, k, 5)),
    "emits the new row": lambda xp, w, k: ((new := written(xp, w, k, w[k] + 1))[k], new),
    "emits an old entry": lambda xp, w, k: (w[k, 0], written(xp, w, k, w[k] + 1)),
    "writes twice": twice,
}


@pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)
def test_a_loop_copies_its_table_once(step):
    table, i = theano.shared(START), T.lvector()

    def with_update(k):
        row, new = step(T, table, k)
        return row, {table: new}

    rows, updates = theano.scan(with_update, i)
    f, want = theano.function([i], rows, updates=updates), START
    for k, got in zip(WORDS, f(WORDS), strict=True):
        row, want = step(np, want, k)
        assert_array_equal(got, row)
    assert_array_equal(table.get_value(), want)
    assert peak_bytes(lambda: f(WORDS)) < 1.2 * START.nbytes  # a second copy would double it


def test_a_loop_of_gradient_steps_copies_its_table_once():
    table, i = theano.shared(START), T.lmatrix()
    f = theano.function([i], updates=theano.scan(lambda k: stepping(table, k), i)[1])
    f(WORDS.reshape(2, 3))
    want = START
    for batch in WORDS.reshape(2, 3):
        want = want - 0.1 * looked_up(batch, start=want)
    assert_array_equal(table.get_value(), want)
    assert peak_bytes(lambda: f(WORDS.reshape(2, 3))) < 1.2 * START.nbytes


@pytest.mark.parametrize("last", [-1, -2])
def test_a_table_that_is_fed_back_is_written_in_place_if_only_its_last_value_is_read(last):
    x, i, given = T.dmatrix(), T.lvector(), START.copy()
    tables, _ = theano.scan(lambda k, w: T.set_subtensor(w[k], w[k] + 1), i, x)
    f, want = theano.function([x, i], tables[last]), START.copy()
    np.add.at(want, WORDS[: len(WORDS) + last + 1], 1)
    assert_array_equal(f(given, WORDS), want)
    assert_array_equal(given, START)
    step = f.source[f.source.index("def step") : f.source.index("def scan")]
    assert ("np.array(" in step) == (last != -1)  # which is how a write makes its copy


@pytest.mark.parametrize("view", [lambda x: x, lambda x: x.T, lambda x: x[:, :0]])
@pytest.mark.parametrize("is_scalar", [False, True])
def test_a_repeated_row_gets_each_of_its_changes(view, is_scalar):
    x, i, start = T.dtensor3(), T.bmatrix(), np.arange(900.0).reshape(3, 100, 3)
    part, rows, want = view(2 * x)[i], np.int8([[2, -1], [0, 2]]), view(2 * start)
    f = theano.function([x, i], T.inc_subtensor(part, 1 if is_scalar else T.sin(part)))
    np.add.at(want, rows, 1 if is_scalar else np.sin(want[rows]))
    assert_allclose(f(start, rows), want)


def test_a_huge_row_number_does_not_wrap_around():
    x, i = T.dmatrix(), T.lvector()
    with pytest.raises(IndexError):
        theano.function([x, i], T.inc_subtensor(x[i], 1))(np.zeros((3, 4)), [2**62, 2**62])
