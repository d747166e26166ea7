"""Stage 4: derivative rules."""

import numpy as np
from graph.arithmetic import exp, log, neg, sub, times, true_div
from shares import check_rule
from tools import U, V

ADVICE = "Check the derivative on paper, and that the shares are in the order of the operands."


def test_the_rules():
    signs = np.array([0.0, -2.0, 3.0])
    for op, *operands in [
        (neg, signs),
        (sub, signs, V),
        (times, U, V),
        (times, signs, signs[::-1]),
        (exp, signs),
        (log, U),
        (true_div, U, V),
        (true_div, signs, -V),
    ]:
        check_rule(op, op, op.function, operands, ADVICE)
