"""Stage 3: evaluation."""

import numpy as np
from graph import Constant, Elementwise, dot, exp, matrix, vector
from graph.arithmetic import sub
from interpreter import evaluate
from numerical import close, numbers


def test_an_elementwise_op_computes():
    assert close(exp.compute(numbers(3)), np.exp(numbers(3))), "exp.compute must give exp."
    assert sub.compute(np.array(5.0), np.array(3.0)) == 2, "sub.compute(5, 3) must give 2."


def test_an_expression():
    x, y = matrix("x"), vector("y")
    X, Y = numbers(2, 3), numbers(3)
    found = evaluate([x - y, exp(dot(x, y)).sum(), y], {x: X, y: Y})
    assert isinstance(found, list) and len(found) == 3, "Return a list: a value for each output."
    assert close(found[0], X - Y), "x - y is wrong. Keep the operands in the order of node.inputs."
    assert close(found[1], np.exp(X @ Y).sum()), "exp(dot(x, y)).sum() has the wrong value."
    assert close(found[2], Y), "An output may be an input itself."


def test_constants():
    x = vector("x")
    try:
        found = evaluate([1 - x, Constant(2.0)], {x: numbers(3)})
    except KeyError as error:
        message = f"evaluate has no value for {error}. A Constant keeps its own, in .data."
        raise AssertionError(message) from error
    assert close(found[0], 1 - numbers(3)) and found[1] == 2, "A constant has the wrong value."


def test_the_given_values_are_left_alone():
    x = vector("x")
    given = {x: numbers(3)}
    evaluate([exp(x)], given)
    assert list(given) == [x], "evaluate has added to `given`. Work in a copy of it."


def test_each_node_is_computed_once():
    calls = []
    x = vector("x")
    y = Elementwise("counted", lambda value: calls.append(1) or value, None)(x)
    calls.clear()
    evaluate([y * y, y], {x: numbers(3)})
    assert len(calls) == 1, "A node was computed more than once. Keep each value in a dict."
