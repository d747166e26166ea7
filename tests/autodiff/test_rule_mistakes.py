"""A slip in a derivative rule is an error that names the op, and never a gradient of zero."""

import numpy as np
import pytest

import minitheano as theano
import minitheano.tensor as T


@pytest.mark.parametrize(
    "rule, message",
    [
        (lambda g, out, a, b: None, "returned nothing"),
        (lambda g, out, a, b: g * a / out, "each of its 2 operands, but returned 1"),
        (lambda g, out, a, b: (), "but returned 0"),
        (lambda g, out, a, b: (g, g, g), "but returned 3"),
        (lambda g, out, a, b: (g, 1.0), "built from g"),
        (lambda g, out, a, b: (g, g.sum()), "0-d share to y, which is 1-d"),
        (lambda g, out, a, b: (T.outer(g, a), g), "2-d share to x, which is 1-d"),
    ],
)
def test_a_slip_names_the_op(rule, message):
    x, y = T.dvectors("x", "y")
    cost = theano.Elementwise("hypot", np.hypot, rule)(x, y).sum()
    with pytest.raises((TypeError, ValueError), match=f"rule of hypot.*{message}"):
        theano.grad(cost, y)


def test_none_in_the_list_is_a_share_of_zero():
    x, y = T.dscalars("x", "y")
    cost = theano.Elementwise("copysign", np.copysign, lambda g, out, a, b: (g, None))(x, y) + y
    assert theano.grad(cost, y).eval({x: 1, y: 2}) == 1
