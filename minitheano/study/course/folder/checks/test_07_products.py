"""Stage 7: matrix products and softmax."""

import numpy as np
import pytest
from graph.probabilities import Softmax, probabilities
from graph.products import Dot
from numerical import close, numbers
from shares import check_rule

TRANSPOSES = "Check each transpose, and the order of the factors."
GROUPS = (
    "A share's depth is the number of axes that the other operand gave to g. To transpose an "
    "operand, rotate it by the number of axes in its first group: i for a, and k for b."
)


def test_square_matrices():
    """Here every order and every transpose fits, so only the values can tell them apart."""

    def mistakes(g, a, b):
        for left in (g, g.T):
            for right in (a, a.T, b, b.T):
                for product in (left @ right, right @ left):
                    yield product, f"has a transposed or swapped product. {TRANSPOSES}"

    operands = [numbers(3, 3), 1 / numbers(3, 3)]
    check_rule("dot(x, y) for matrices", Dot(1), np.dot, operands, TRANSPOSES, mistakes)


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
    label = f"Dot({depth}) for the shapes {left} and {right}"
    operands = [numbers(*left), 1 / numbers(*right)]
    check_rule(label, Dot(depth), lambda a, b: np.tensordot(a, b, depth), operands, GROUPS)


def by_the_book(z, axis):
    return np.exp(z) / np.exp(z).sum(axis, keepdims=True)


@pytest.mark.parametrize("axis", [1, 0, (0, 1)])
def test_probabilities(axis):
    z = numbers(3, 3)
    found = probabilities(z, axis)
    assert close(z, numbers(3, 3)), "probabilities must not write into z."
    assert close(found, by_the_book(z, axis)), (
        f"probabilities is wrong for axis={axis}. Reduce along `axis`, with keepdims=True."
    )


def test_large_scores():
    with np.errstate(all="ignore"):
        found = probabilities(np.array([[1000.0, 1000.0], [-1000.0, -1000.0]]), 1)
    assert close(found, np.full((2, 2), 0.5)), (
        "probabilities overflows for scores of 1000 or -1000. First subtract the largest score "
        "along `axis`, so that each row has its own."
    )


@pytest.mark.parametrize("axes", [(1,), (0,)])
def test_the_rule_of_softmax(axes):
    def mistakes(g, z):
        p = by_the_book(z, axes)
        yield g * p * (1 - p), "has only the terms for i = j. A score moves every probability."

    advice = "Sum over self.axes, with keepdims=True."
    op, operands = Softmax(axes), [numbers(2, 3)]
    check_rule("softmax", op, lambda z: by_the_book(z, axes), operands, advice, mistakes)
