"""Stage 7: matrix products and softmax."""

from functools import partial

import numpy as np
import pytest
from graph.probabilities import Softmax, probabilities
from graph.products import Dot
from shares import check_rule, check_softmax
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


def test_softmax():
    """The `axis` of probabilities is a tuple of axes, or one number."""
    check_softmax(Softmax, np.exp, M)
    assert close(probabilities(M, 1), probabilities(M, (1,))), "The axis 1 means the same as (1,)."
