"""Updates that are written in place, and updates from several threads."""

import multiprocessing
import os
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from threading import Event, Thread

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import minitheano as theano
import minitheano.tensor as T
from minitheano.tensor.shared_randomstreams import RandomStreams

START = np.arange(12.0).reshape(4, 3)
PLACES = {
    "a row": lambda i: i,
    "an entry": lambda i: (i, 2),
    "a slice": lambda i: slice(i, None, 2),
    "a column": lambda i: (slice(None), i),
    "repeated rows": lambda i: np.array([1, 1, 3]) * i,
    "a mask": lambda i: 4 * i < START,
}


def peak_bytes(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)
@pytest.mark.parametrize("write", [T.inc_subtensor, T.set_subtensor])
def test_a_patch_gives_numpys_result_and_the_output_is_the_old_value(place, write):
    table, i = theano.shared(START), T.lscalar()
    f = theano.function([i], table[place(i)], {table: write(table[place(i)], -table[place(i)] / 2)})
    want, where = START.copy(), place(1)
    for _ in range(2):
        old = np.array(want[where])
        got = f(1)
        if write is T.inc_subtensor:
            np.add.at(want, where, -old / 2)
        else:
            want[where] = -old / 2
        assert_array_equal(got, old)
        assert_array_equal(table.get_value(), want)


@pytest.mark.parametrize("start", [START, np.asfortranarray(START), START.reshape(4, 1, 3)])
@pytest.mark.parametrize("rows", [[2, 0], [2, 0, 2], [-1, 3], [[0, 1], [3, 2]], [[0], [0]], []])
@pytest.mark.parametrize("change", [lambda part: part, lambda part: part[::-1], lambda part: 0.5])
def test_rows_that_are_added_to_can_be_an_output_and_the_change_too(start, rows, change):
    rows, table, count = np.int32(rows), theano.shared(start, borrow=False), theano.shared(0)
    i = T.TensorType("int32", [False] * rows.ndim)()
    updates = {table: T.inc_subtensor(table[i], change(table[i])), count: count + 1}
    got = theano.function([i], table[i], updates=updates)(rows)
    want = start.copy()
    np.add.at(want, rows, change(start[rows]))
    assert_array_equal(got, start[rows])
    assert_array_equal(table.get_value(), want)
    assert count.get_value() == 1


def test_rows_that_the_cost_has_looked_up_are_not_read_again_for_the_patch():
    table, i = theano.shared(START), T.ivector()
    f = theano.function([i], table[i].sum(), updates={table: T.inc_subtensor(table[i], 1)})
    assert f.source.count("= take_rows(") == 1
    assert f([3, 0]) == START[[3, 0]].sum()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("where", [np.array([0, 1]), np.array([0, 1, 1]), slice(2)])
def test_a_patch_overflows_without_a_warning(where):
    table = theano.shared(np.full((4, 3), 1e308))
    theano.function([], updates={table: T.inc_subtensor(table[where], 1e308)})()
    assert table.get_value()[:, 0].tolist() == [np.inf, np.inf, 1e308, 1e308]


def test_several_writes_do_not_copy_the_table():
    table, words = theano.shared(np.zeros((10_000, 64))), T.ivector()
    once = T.inc_subtensor(table[words], table[words] + 1)
    f = theano.function([words], updates={table: T.set_subtensor(once[0], np.full(64, 7.0))})
    assert peak_bytes(lambda: f([0, 1, 1])) < 100_000
    assert table.get_value()[:3, 0].tolist() == [7, 2, 0]


@pytest.mark.parametrize("hold", [lambda a: a, lambda a: a[1:], memoryview])
def test_an_array_that_the_user_holds_is_not_patched(hold):
    table = theano.shared(START)
    f = theano.function([], updates={table: T.inc_subtensor(table[1], 1)})
    held = hold(table.get_value(borrow=True))
    before = np.array(held)
    f()
    assert_array_equal(held, before)
    assert table.get_value()[1, 0] == 4


def test_a_borrowed_view_is_not_patched():
    whole = START.copy()
    table = theano.shared(whole[:2], borrow=True)
    theano.function([], updates={table: T.inc_subtensor(table[1], 1)})()
    assert_array_equal(whole, START)


def test_another_update_gets_the_table_as_it_was():
    table, backup = theano.shared(START), theano.shared(0 * START)
    f = theano.function([], updates={table: T.set_subtensor(table[0], table[1]), backup: table})
    f()
    assert_array_equal(backup.get_value(), START)


@pytest.mark.parametrize("rows, change", [([0, 9], np.ones((2, 3))), ([0, 1], np.ones((3, 3)))])
def test_a_call_that_fails_patches_nothing(rows, change):
    first, second, i, y = theano.shared(START), theano.shared(START), T.lvector(), T.dmatrix()
    updates = {first: T.inc_subtensor(first[0], 1), second: T.inc_subtensor(second[i], y)}
    with pytest.raises((IndexError, ValueError)):
        theano.function([i, y], updates=updates)(rows, change)
    assert_array_equal([first.get_value(), second.get_value()], [START, START])


def in_threads(call, times=400):
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(call, range(times)))


def test_threads_lose_no_update_even_through_different_functions():
    a, b = theano.shared(np.zeros(20_000)), theano.shared(np.zeros(20_000))
    steps = [{a: a + 1}, {b: b + 1}, {b: b + 1, a: a + 1}, {a: T.inc_subtensor(a[:], 1)}]
    functions = [theano.function([], updates=updates) for updates in steps]
    in_threads(lambda k: functions[k % 4]())
    assert (a.get_value()[0], b.get_value()[0]) == (300, 200)


@pytest.mark.parametrize("update", [lambda w: w + 1, lambda w: T.inc_subtensor(w[[0]], 1)])
def test_a_value_that_another_thread_sets_during_a_call_is_not_lost(update):
    w, x, new = theano.shared(START), T.dscalar(), np.full((2, 5), 100.0)
    setter = Thread(target=w.set_value, args=[new])

    def meanwhile(op, value):
        setter.start()
        setter.join(0.1)  # long enough for it to end, if it did not wait for the call

    theano.function([x], theano.printing.Print(global_fn=meanwhile)(x), {w: update(w)})(0)
    setter.join()
    assert_array_equal(w.get_value(), new)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_process_forked_during_another_threads_call_can_set_and_update():
    w, x, has_begun, may_end = theano.shared(1.0), T.dscalar(), Event(), Event()

    def pause(op, value):
        has_begun.set()
        may_end.wait()

    def in_child():
        w.set_value(10.0)
        double()
        assert w.get_value() == 20

    double = theano.function([], updates={w: 2 * w})
    slow = theano.function([x], updates={w: w + theano.printing.Print(global_fn=pause)(x)})
    caller = Thread(target=slow, args=[1.0])
    caller.start()
    has_begun.wait()
    child = multiprocessing.get_context("fork").Process(target=in_child, daemon=True)
    child.start()
    may_end.set()
    caller.join()
    child.join(20)
    assert (child.exitcode, w.get_value()) == (0, 2)


def test_threads_never_repeat_a_draw():
    f = theano.function([], RandomStreams(1).uniform((2000,)))
    assert len(set(in_threads(lambda _: float(f()[0])))) == 400


def test_a_failing_call_prints_once_and_keeps_the_class_of_its_error(capsys):
    a = T.dmatrix("a")
    f = theano.function([a], T.slinalg.cholesky(theano.printing.Print("seen")(a)))
    with pytest.raises(np.linalg.LinAlgError, match="Cannot compute cholesky"):
        f(-np.eye(2))
    assert capsys.readouterr().out.count("seen") == 1


def test_explaining_an_error_keeps_only_the_rows_of_a_loop_that_are_read():
    w, i = theano.shared(np.full((100, 100), 0.1)), T.lvector()
    states, _ = theano.scan(lambda h: T.tanh(h * w), outputs_info=w, n_steps=200)
    f = theano.function([i], states[-2][i])

    def fail():
        with pytest.raises(IndexError, match="Cannot compute"):
            f([100])

    assert peak_bytes(fail) < 2_000_000  # all the rows take 16 MB


@pytest.mark.parametrize("write", [T.inc_subtensor, T.set_subtensor])
@pytest.mark.parametrize("place", [lambda w: w[np.array([1])], lambda w: w[None, 0]])
def test_too_many_rows_for_a_single_row_patch_nothing(place, write):
    first, second, change = theano.shared(START), theano.shared(START), T.dmatrix()
    updates = {first: write(first[0], 7), second: write(place(second), change)}
    with pytest.raises(ValueError):
        theano.function([change], updates=updates)(np.ones((2, 3)))
    assert_array_equal([first.get_value(), second.get_value()], [START, START])


@pytest.mark.parametrize("write", [T.inc_subtensor, T.set_subtensor])
@pytest.mark.parametrize("where", [2, slice(1, 3), np.array([1, 3, 1]), np.int8([-1, 0, -1])])
def test_reading_back_what_was_written_does_not_copy_the_table(where, write):
    start = np.arange(60_000.0).reshape(-1, 3)
    table, change = theano.shared(start), np.random.RandomState(0).rand(*start[where].shape)
    new = write(table[where], change)
    f = theano.function([], new[where], updates={table: write(new[where], new[where] / 2)})

    def written(x, y):
        np.add.at(x, where, y) if write is T.inc_subtensor else x.__setitem__(where, y)
        return x[where].copy()

    expected = start.copy()
    rows = written(expected, change)
    written(expected, rows / 2)
    assert_array_equal(f(), rows)
    assert_array_equal(table.get_value(), expected)
    assert peak_bytes(f) < start.nbytes / 10


def test_a_row_read_back_by_two_names_has_both_changes():
    table, rows = theano.shared(START), T.lvector()
    new = T.inc_subtensor(table[rows], 1)
    f = theano.function([rows], new[rows], updates={table: new})
    assert_array_equal(f([3, -1]), START[[3, 3]] + 2)
    with pytest.raises(IndexError):
        f([4])
