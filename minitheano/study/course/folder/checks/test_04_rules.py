"""Stage 4: derivative rules."""

import pytest
from graph import arithmetic
from numerical import numbers
from shares import check_rule


@pytest.mark.parametrize("name", ["neg", "sub", "times", "exp", "log", "true_div"])
def test_the_rule(name):
    op = getattr(arithmetic, name)
    operands = [numbers(3), 1 / numbers(3) + 1][: op.function.nin]
    advice = "Check the derivative on paper, and that the shares are in the order of the operands."
    check_rule(name, op, op.function, operands, advice)
