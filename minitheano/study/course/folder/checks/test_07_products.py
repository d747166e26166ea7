"""Stage 7: matrix products and softmax."""

from functools import partial

import numpy as np
import pytest
from graph.probabilities import Softmax, probabilities
from graph.products import Dot
from shares import check_rule
from tools import M, close, numbers


def test_square_matrices():
    """Here every order and every transpose fits, so only the values can tell them apart."""
    advice = "Is a factor transposed that should not be, or the reverse? Are the two swapped?"
    check_rule("dot(x, y) for matrices", Dot(1), np.dot, [M, 1 / M], advice)


@pytest.mark.parametrize(
    "left, right, depth",
    [
        ((2, 3), (3, 4), 1),
        ((2, 3), (3,), 1),
        ((3,), (3, 4), 1),
        ((3,), (3,), 1),
        ((2,), (3,), 0),
        ((2, 3), (2, 3), 2),
        ((), (2, 3), 0),
        ((2, 3, 4), (4, 5), 1),  # with three axes, it matters how far an operand is rotated
        ((2, 3), (3, 4, 5), 1),
    ],
)
def test_other_shapes(left, right, depth):
    check_rule(
        f"Dot({depth}) for the shapes {left} and {right}",
        Dot(depth),
        partial(np.tensordot, axes=depth),
        [numbers(*left), 1 / numbers(*right)],
        "A share's depth is the number of axes that the other operand gave to g. To transpose an "
        "operand, rotate it by the number of axes in its first group: i for a, and k for b.",
    )


@pytest.mark.parametrize("axes", [(1,), (0,), (0, 1)])
def test_softmax(axes):
    def p(z):
        return np.exp(z) / np.exp(z).sum(axes, keepdims=True)

    def mistakes(g, z):
        yield g * p(z) * (1 - p(z)), "has only the terms for i = j. A score moves every p[i]."

    z, advice = M.copy(), f"Reduce along the axes that are given, here {axes}, with keepdims=True."
    assert close(probabilities(z, axes), p(M)), "probabilities is wrong. " + advice
    assert close(z, M), "probabilities must not write into z."
    assert close(probabilities(np.array([[2e3, 0], [-1e3, -1e3]]), 1), [[1, 0], [0.5, 0.5]]), (
        "probabilities fails for the scores (2000, 0) or (-1000, -1000). Subtract each row's own "
        "largest score: after subtracting the mean, or the largest of all rows, exp still fails."
    )
    check_rule("softmax", Softmax(axes), p, [M], advice, mistakes)
