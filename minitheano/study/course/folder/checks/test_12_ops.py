"""Stage 12: ops of your own."""

import numpy as np
from graph import Constant, grad, shared
from own_ops import AddRows, LogSoftmax, Lookup
from shares import check_softmax
from tools import close, gives, numbers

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


def test_log_softmax():
    """In the rule, `out` is log p."""
    check_softmax(LogSoftmax, np.positive, np.diag([800.0, 2.0]))


def test_compute():
    """The ids choose rows, so they index the first axis. They may have any shape."""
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
    table, rows = shared(TABLE - np.inf), shared(-ROWS)
    assert gives(grad((ROWS * Lookup()(table, IDS)).sum(), table), COUNTS * TABLE), (
        "The rule of Lookup is wrong. Each row of g goes back to the row that it was read from, "
        "in a table that is otherwise zero. The zeros need the table's dtype, and 0 * table is NaN "
        "where the table is infinite."
    )
    shares = grad((TABLE * AddRows()(table, rows, IDS)).sum(), [table, rows])
    assert gives(shares[0], TABLE), "In AddRows, each entry of `table` has the slope 1."
    assert gives(shares[1], ROWS), "In AddRows, each of `rows` gets the row of g that it went to."
