"""Stage 3: evaluation."""

import numpy as np
from graph import Constant, Elementwise, exp, shared, switch
from graph.arithmetic import sub
from interpreter import evaluate
from tools import M, U, V, close, deep, gives, m, v, value


def test_an_elementwise_op_computes():
    """An op may have any number of operands: exp has one, sub has two, and switch has three."""
    assert not close(exp.compute(V), np.exp([V])), (
        "Elementwise.compute passes all the operands as one argument. Spread them out with a `*`."
    )
    assert close(sub.compute(U, V), U - V), "sub.compute(a, b) must return a - b."
    assert switch.compute(*np.arange(3)).dtype == int, "Keep the dtype that the function gives."


def test_an_expression():
    """Every op has `compute`. A Constant keeps its own value, in .data, even if it is an output."""
    assert not gives([exp(v)], np.exp([[V]])), (
        "evaluate passes all of a node's operands as one argument. Spread them out with a `*`."
    )
    found = value([m - v, exp(m @ v).sum(), v])
    assert isinstance(found, list) and len(found) == 3, "Return a list: a value for each output."
    assert close(found[0], M - V), (
        "The first output, m - v, is wrong. Keep the operands in the order of node.inputs, and the "
        "results in the order of `outputs`."
    )
    assert close(found[1], np.exp(M @ V).sum()), "exp(dot(m, v)).sum() has the wrong value."
    assert close(found[2], V), "An output may be an input itself."
    assert gives([1 - v, Constant(U)], [1 - V, U]), "A constant has the wrong value."


def test_each_node_is_computed_once_in_a_copy_of_given():
    """In out * out, one variable is both operands. A dict or a set would keep only one of them."""
    calls, given = [], {(w := shared(U)): V}
    out = Elementwise("counted", lambda array: calls.append(1) or array, None)(deep(w))
    calls.clear()
    assert close(evaluate([out * out, out], given)[1], V), (
        "A shared variable's value comes from `given`, and not from the variable's own storage."
    )
    assert calls == [1], "A node was computed more than once. Keep each value in a dict."
    assert len(given) == 1, "evaluate has added to `given`. Work in a copy of it."
