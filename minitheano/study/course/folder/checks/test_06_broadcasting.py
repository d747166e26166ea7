"""Stage 6: broadcasting."""

from functools import partial
from itertools import product

import numpy as np
import pytest
from graph import Constant, Variable, grad
from graph.gradient import undo_broadcasting
from graph.reductions import Mean, Sum
from shares import check_rule, slopes
from tools import M, close, gives, m, numbers, v, value

G = numbers(2, 3, 4)


@pytest.mark.parametrize("shape", [(2, 3, 4), (3, 4), (4,), (), (2, 1, 4), (1, 3, 1), (3, 1)])
def test_undo_broadcasting(shape):
    """A share of shape (2, 3, 4) may have had any number of axes added in front, or none."""
    X = numbers(*shape)
    share = undo_broadcasting(Constant(G), Constant(X))
    assert isinstance(share, Variable), "undo_broadcasting must return a variable."
    found = value(share)
    case = f"undo_broadcasting turns a share of shape (2, 3, 4) into {found.shape}, not {shape}. "
    assert found.size <= X.size, case + (
        "That leaves a broadcast unsummed: sum over the axes that were added in front, and over "
        "those that were stretched from length 1."
    )
    assert found.shape == shape, case + (
        "An added axis goes, but a stretched one stays. If you sum one axis at a time, each axis "
        "that goes renumbers those after it."
    )
    assert close(found, slopes(np.positive, G, [X], 0)), (
        "undo_broadcasting gives the right shape, but wrong values. Sum the shares, all of them."
    )


def test_the_rules_of_sum_and_mean():
    def mistakes(g, x):
        spread = 0 * x + (g if keepdims else np.expand_dims(g, axes))
        yield spread, "does not divide by the number of entries."
        yield spread / x.size, "divides by the size of x. Count only the axes that are reduced."

    advice = (
        "Put the lost axes back, with length 1, and then fill the shape of x. A mean divides by "
        "the product of the lengths of all the reduced axes."
    )
    for op, axes, keepdims in product([Sum, Mean], [(0, 1, 2), (0,), (2,), (0, 2)], [False, True]):
        formula = partial(getattr(np, op.name), axis=axes, keepdims=keepdims)
        check_rule(f"{op.name} over {axes}", op(axes, keepdims), formula, [G], advice, mistakes)


def test_the_gradient_of_a_bias():
    """A type need not know its lengths, so a mean must count its entries when the graph runs."""
    assert gives(grad((m * (m + v)).mean(), v), M.sum(0) / 9), (
        "The gradient of (m * (m + v)).mean() by v is wrong. A type need not know its lengths."
    )
    assert gives(grad((v - np.inf).mean(keepdims=True).sum(), v), [1 / 3] * 3), (
        "The share is wrong where x is infinite, and 0 * x is NaN. Only the shape of x may matter."
    )
