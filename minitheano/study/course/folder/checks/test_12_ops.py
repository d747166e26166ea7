"""Stage 12: ops of your own."""

import numpy as np
import pytest
from graph import Constant, grad, shared
from own_ops import AddRows, LogSoftmax, Lookup
from shares import check_rule
from tools import M, blame, close, gives, numbers

TABLE, IDS = numbers(4, 2).astype("float32"), np.array([[2, 0, 2]])
ROWS, COUNTS = TABLE[IDS], np.array([[1], [0], [2], [0]])  # how often each row is picked


def test_infer():
    for out, like in [
        (LogSoftmax((1,))(TABLE), TABLE),
        (Lookup()(TABLE, IDS), ROWS),
        (AddRows()(TABLE, ROWS, IDS), TABLE),
    ]:
        assert out.type == Constant(like).type, (
            f"`infer` gives {out} for float32 constants, and the shape should be {like.shape}. "
            "Take the dtype and each extent from the operand that decides it."
        )


@pytest.mark.parametrize("axes", [(1,), (0,), (0, 1)])
def test_log_softmax(axes):
    def formula(z):
        return z - np.logaddexp.reduce(z, axes, keepdims=True)

    op, z, advice = LogSoftmax(axes), M.copy(), "Reduce along self.axes, with keepdims=True."
    assert close(op.compute(z), formula(M)), "LogSoftmax.compute is wrong. " + advice
    assert close(z, M), "LogSoftmax.compute must not write into z."
    z *= 1000
    assert close(op.compute(z), formula(z)), (
        "LogSoftmax.compute fails for scores in the thousands. Subtract the largest score of each "
        "row, and take no log of a probability, which may have rounded to 0."
    )
    advice += " `out` is log p, and a score moves every entry of its row."
    check_rule("LogSoftmax", op, formula, [np.diag([800.0, 2.0])], advice)


def test_compute():
    with blame(IndexError, "The ids choose rows, so they index the first axis."):
        assert close(Lookup().compute(TABLE, IDS), ROWS), "Lookup must give one row for each id."
    table = TABLE.copy()
    found = AddRows().compute(table, ROWS, IDS)
    assert close(table, TABLE), "AddRows.compute has written into `table`. Work in a copy."
    assert close(found[0], 2 * TABLE[0]), "AddRows must add each row to what the table holds."
    assert close(found, TABLE + COUNTS * TABLE), (
        "AddRows loses a row when an id is repeated. NumPy's `a[ids] += b` reads all the old rows "
        "first, so only the last write counts."
    )


def test_the_rules():
    table, rows = shared(-TABLE), shared(-ROWS)
    assert gives(grad((ROWS * Lookup()(table, IDS)).sum(), table), COUNTS * TABLE), (
        "The rule of Lookup is wrong. Each row of g goes back to the row that it was read from, "
        "in a table that is otherwise zero."
    )
    shares = grad((TABLE * AddRows()(table, rows, IDS)).sum(), [table, rows])
    assert gives(shares[0], TABLE), "In AddRows, each entry of `table` has the slope 1."
    assert gives(shares[1], ROWS), "In AddRows, each of `rows` gets the row of g that it went to."
