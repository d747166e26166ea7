"""What a beginner gets wrong, and the few lines that they are told."""

import math

import numpy as np
import pytest

import minitheano as theano
import minitheano.tensor as T
from minitheano.compile import UnusedInputError
from minitheano.gof import MissingInputError
from minitheano.gradient import DisconnectedInputError

x, y, targets = T.dmatrix("x"), T.ivector("y"), T.dvector("targets")
W, b = theano.shared(np.zeros((3, 2)), "W"), theano.shared(np.zeros(2), "b")
bias_row = theano.shared(np.zeros((1, 2)), "bias_row")
small = theano.shared(np.zeros(2, "float32"), "small")
p = T.nnet.softmax(T.dot(x, W) + b)
p.name = "p"
cost = -T.log(p)[T.arange(y.shape[0]), y].mean()
X, Y = np.ones((4, 3)), np.array([0, 1, 1, 0], "int32")
function = theano.function

# The exception, the mistake, and what the message must mention.
MISTAKES = {
    "data with too few columns": (
        ValueError,
        lambda: function([x], p)(X[:, :2]),
        ["dot(x, W)", "(4, 2)", "(3, 2)", "p = T.nnet.softmax", "transpose"],
    ),
    "a bias row that is not broadcastable": (
        ValueError,
        lambda: function([x], T.dot(x, W) + bias_row)(X),
        ["T.addbroadcast(bias_row, 0)"],
    ),
    "* for a matrix product": (ValueError, lambda: function([x], x * W)(X), ["(x * W)", "(4, 3)"]),
    "float labels": (TypeError, lambda: p[T.arange(4), targets], ["targets", "T.ivector"]),
    "labels that count from 1": (
        IndexError,
        lambda: function([x, y], cost)(X, Y + 1),
        ["index 2 is out of bounds", "cost = -T.log"],
    ),
    "int64 labels for an ivector": (
        TypeError,
        lambda: function([x, y], cost)(X, Y.astype("int64")),
        ["y is int32", "allow_input_downcast"],
    ),
    "one example for a matrix": (TypeError, lambda: function([x], p)(X[0]), ["x is", "(3,)"]),
    "arguments in the wrong order": (
        TypeError,
        lambda: function([x, y], cost)(Y, X),
        ["x is a 2-d", "(4,)"],
    ),
    "an argument left out": (TypeError, lambda: function([x, y], cost)(X), ["Missing", "y"]),
    "a forgotten input": (MissingInputError, lambda: function([x], cost), ["y: int32", "givens"]),
    "a variable declared twice": (
        MissingInputError,
        lambda: function([T.dmatrix("x")], p),
        ["declared twice"],
    ),
    "an input that is not used": (UnusedInputError, lambda: function([x, y], p), ["[y]"]),
    "data among the inputs": (TypeError, lambda: function([X], p), ["ndarray", "when you call"]),
    "a parameter among the inputs": (TypeError, lambda: function([x, W], p), ["W has a value"]),
    "a cost that is not a scalar": (TypeError, lambda: T.grad(p, W), ["p is", ".mean()"]),
    "a gradient by an array": (TypeError, lambda: T.grad(cost, W.get_value()), ["shared(value)"]),
    "a gradient of a function": (TypeError, lambda: T.grad(function([x], p), W), ["Function"]),
    "a parameter that the cost lacks": (
        DisconnectedInputError,
        lambda: T.grad(cost, bias_row),
        ["bias_row"],
    ),
    "math.exp on a variable": (TypeError, lambda: math.exp(cost), ["T.exp"]),
    "if on a comparison": (TypeError, lambda: 1 if b.sum() > 0 else 0, ["T.switch"]),
    "== for a comparison": (TypeError, lambda: T.mean(p.argmax(1) == y), ["T.eq"]),
    "assignment to an entry": (TypeError, lambda: W.__setitem__(0, 1), ["T.set_subtensor"]),
    "an update of the wrong dtype": (
        TypeError,
        lambda: function([], [], updates={small: small + b}),
        ["update of small", "T.cast(..., 'float32')"],
    ),
    "an update of the wrong rank": (
        TypeError,
        lambda: function([], [], updates={b: W}),
        ["update of b", "number of axes"],
    ),
    "one update without its list": (
        ValueError,
        lambda: function([], [], updates=(b, b + 1)),
        ["list of (variable, expression) pairs"],
    ),
    "a slice bound made with /": (TypeError, lambda: x[: y.shape[0] / 2], ["//"]),
    "an integer 0 in outputs_info": (
        ValueError,
        lambda: theano.scan(lambda value, total: total + value, targets, 0),
        ["outputs_info", "int64 scalar", "float64 scalar"],
    ),
    "a step with too few parameters": (
        TypeError,
        lambda: theano.scan(lambda value: value, targets, 0.0),
        ["targets[t]", "state[t-1]", "order"],
    ),
    "scan's updates not unpacked": (
        TypeError,
        lambda: function([targets], theano.scan(T.neg, targets)),
        ["outputs, updates = scan"],
    ),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_is_explained(name):
    error, mistake, mentions = MISTAKES[name]
    with pytest.raises(error) as caught:
        mistake()
    message = str(caught.value)
    print(message)
    assert [part for part in mentions if part not in message] == []
    assert len(message.splitlines()) <= 7


def test_a_cost_through_argmax_warns_that_the_gradient_is_zero():
    error_rate = T.neq(p.argmax(axis=1), y).mean()
    with pytest.warns(UserWarning, match=r"gradient for W is always zero.*argmax\(p, axis=1\)"):
        assert not function([x, y], T.grad(error_rate, W))(X, Y).any()
