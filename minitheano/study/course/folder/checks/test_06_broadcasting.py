"""Stage 6: broadcasting."""

import numpy as np
import pytest
from graph import Variable, grad, matrix, vector
from graph.gradient import undo_broadcasting
from graph.reductions import Mean, Sum
from interpreter import evaluate
from numerical import close, numbers, slopes
from shares import check_rule, input_like


@pytest.mark.parametrize("shape", [(2, 3, 4), (3, 4), (4,), (), (2, 1, 4), (1, 3, 1), (3, 1)])
def test_undo_broadcasting(shape):
    G, X = numbers(2, 3, 4), numbers(*shape)
    g, x = input_like(G, "g"), input_like(X, "x")
    share = undo_broadcasting(g, x)
    assert isinstance(share, Variable), "undo_broadcasting must return a variable."
    (found,) = evaluate([share], {g: G, x: X})
    case = f"undo_broadcasting turns a share of shape {G.shape} into {found.shape}, for an operand"
    assert found.size <= X.size, (
        f"{case} of shape {shape}. That leaves a broadcast unsummed: sum over the axes that were "
        "added in front, and over those that were stretched from length 1."
    )
    assert found.shape == shape, (
        f"{case} of shape {shape}. An added axis goes, but a stretched one stays: use keepdims."
    )
    assert close(found, slopes(lambda X: np.sum(G * X), [X], 0)), (
        "undo_broadcasting gives the right shape, but wrong values. Sum the shares, all of them."
    )


@pytest.mark.parametrize("keepdims", [False, True])
@pytest.mark.parametrize("axes", [(0, 1, 2), (0,), (2,), (0, 2)])
@pytest.mark.parametrize("op, formula", [(Sum, np.sum), (Mean, np.mean)])
def test_the_rule_of_a_reduction(op, formula, axes, keepdims):
    def mistakes(g, x):
        spread = np.broadcast_to(g if keepdims else np.expand_dims(g, axes), x.shape)
        yield spread, "does not divide by the number of entries."
        yield spread / x.size, "divides by the size of x. Count only the axes that are reduced."

    check_rule(
        f"{op.__name__} over the axes {axes}",
        op(axes, keepdims),
        lambda x: formula(x, axis=axes, keepdims=keepdims),
        [numbers(2, 3, 4)],
        "Put the lost axes back with self.restore_axes, and then fill the shape of x.",
        mistakes,
    )


def test_the_gradient_of_a_bias():
    x, b = matrix("x"), vector("b")
    X, B = numbers(2, 3), numbers(3)
    (found,) = evaluate([grad(((x + b) ** 2).mean(), b)], {x: X, b: B})
    assert close(found, slopes(lambda B: np.mean((X + B) ** 2), [B], 0)), (
        "The gradient of ((x + b) ** 2).mean() by the vector b is wrong."
    )
