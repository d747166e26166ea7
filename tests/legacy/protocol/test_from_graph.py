"""`OpFromGraph`, and each form of its overrides."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import minitheano as theano
import minitheano.tensor as T
from minitheano.gradient import DisconnectedType, NullType, NullTypeGradError

A, B = np.array([0.5, 1.0, 2.0]), np.array([3.0, -1.0, 0.25])
x, y, g, out = T.dvectors("x", "y", "g", "out")


def at(outputs):
    return theano.function([x, y], outputs, on_unused_input="ignore")(A, B)


@pytest.mark.parametrize("inline", [False, True])
def test_it_computes_and_differentiates_its_graph(inline):
    w = theano.shared(2.0)
    op = theano.OpFromGraph([x, y], [w * x * y**2, x.sum()], inline=inline)
    product, _ = op(y, y)
    slope, by_w = T.grad(product.sum(), [y, w])
    w.set_value(3.0)
    assert_allclose(at([product, slope, T.grad(slope.sum(), y)]), [3 * B**3, 9 * B**2, 18 * B])
    assert_allclose(at(by_w), (B**3).sum())
    assert_allclose(at(T.Rop(product, y, x)), 9 * B**2 * A)
    assert isinstance(product.owner.op, theano.OpFromGraph) != inline


@pytest.mark.parametrize("inline", [False, True])
@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ({"grad_overrides": lambda ins, gs: [2 * gs[0], ins[1]]}, [2 + 0 * A, B]),
        ({"lop_overrides": lambda ins, outs, gs: [outs[0], gs[0]]}, [A * B, 1 + 0 * A]),
        ({"grad_overrides": [lambda ins, gs: -gs[0], "default"]}, [-1 + 0 * A, A]),
        ({"grad_overrides": theano.OpFromGraph([x, y, g], [x * g, y * g])}, [A, B]),
        ({"lop_overrides": theano.OpFromGraph([x, y, out, g], [out, y])}, [A * B, B]),
    ],
)
def test_an_override_takes_the_place_of_the_gradient(overrides, expected, inline):
    op = theano.OpFromGraph([x, y], [x * y], inline=inline, **overrides)
    assert_allclose(at(T.grad(op(x, y).sum(), [x, y])), expected)


def test_an_override_may_be_a_marker():
    op = theano.OpFromGraph([x, y], [x * y], grad_overrides=[NullType()(), DisconnectedType()()])
    with pytest.raises(NullTypeGradError):
        T.grad(op(x, y).sum(), x)
    with pytest.raises(theano.gradient.DisconnectedInputError):
        T.grad(op(x, y).sum(), y)


def test_forward_mode_has_its_own_override():
    straight = theano.OpFromGraph([x], [x**2], grad_overrides=lambda ins, gs: gs)
    assert_allclose(at(T.Rop(straight(x), x, y)), 2 * A * B)
    straight.set_rop_overrides(lambda ins, points: [5 * points[0]])
    assert_allclose(at(T.Rop(straight(x), x, y)), 5 * B)


def test_guided_backpropagation_assigns_to_grad():
    op = theano.OpFromGraph([x], [T.maximum(x, 0)])
    op.grad = lambda ins, gs: (gs[0] * (ins[0] > 0) * (gs[0] > 0),)
    assert_allclose(at(T.grad((op(x) * y).sum(), x)), np.maximum(B, 0))


def test_it_works_in_a_loop_and_around_one():
    rounded = theano.OpFromGraph([x], [T.floor(x)], grad_overrides=lambda ins, gs: gs)
    twice = theano.scan(lambda h: rounded(3 * h), outputs_info=x, n_steps=2)[0][-1]
    outer = theano.OpFromGraph([x], [twice])(y)
    assert_allclose(at([outer, T.grad(outer.sum(), y)]), [[27, -9, 0], [9, 9, 9]])


@pytest.mark.parametrize(
    ("build", "error", "words"),
    [
        (lambda: theano.OpFromGraph([x], x), TypeError, "list"),
        (lambda: theano.OpFromGraph([x], [x + y]), theano.gof.MissingInputError, r"\[y\]"),
        (lambda: theano.OpFromGraph([x], [x], updates={}), TypeError, "updates"),
        (lambda: theano.OpFromGraph([x], [x], False, abs, abs), ValueError, "not both"),
        (lambda: theano.OpFromGraph([x], [x], grad_overrides=[])(x), ValueError, "list of 1"),
        (lambda: theano.OpFromGraph([x], [x], grad_overrides=y)(x), TypeError, "An override"),
    ],
)
def test_a_slip_is_named(build, error, words):
    with pytest.raises(error, match=words):
        T.grad(build().sum(), x)
