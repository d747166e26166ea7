"""Stage 9: generating code."""

import numpy as np
from graph import Elementwise, dot, exp, function, grad, lscalar, matrix, shared, vector
from graph.codegen import Writer
from graph.program import Program
from numerical import close, numbers


def test_the_code_of_an_elementwise_op():
    x, y = vector("x"), vector("y")
    larger = Elementwise("larger", np.maximum, None)
    cases = {"a - b": x - y, "-a": -x, "np.exp(a)": exp(x), "np.maximum(a, b)": larger(x, y)}
    for wanted, result in cases.items():
        node = result.owner
        found = node.op.code(node, Writer().names.refer, *"ab"[: len(node.inputs)])
        assert found == wanted, f"Elementwise.code should give {wanted!r}, but gave {found!r}."
    node = (x // y).owner
    assert node.op.code(node, Writer().names.refer, "a", "b") == "int_div(a, b)", (
        "Write the symbol only if the function is a np.ufunc. Python's // is not our `quotient`."
    )


def test_the_lines():
    x = vector("x")
    y = exp(x)
    lines = Writer().body(Program([x], [y * y], {}))
    assert isinstance(lines, list) and all(isinstance(line, str) for line in lines), (
        "Writer.body must return a list of strings, one for each line."
    )
    assert "".join(lines[-1:]).startswith("return ["), "The last line must be `return [...]`."
    assert "".join(lines).count("np.exp(") == 1, "Each node must get exactly one line."


def test_a_function():
    x, w = matrix("x"), shared(numbers(3), "w")
    try:
        found = function([x], [1 - exp(dot(x, w)), x])(numbers(2, 3))
    except NameError as error:
        raise AssertionError(
            f"The code uses a name that has no value yet ({error}). Write the nodes in topological "
            "order, and get every name from self.names.of."
        ) from error
    assert close(found[0], 1 - np.exp(numbers(2, 3) @ numbers(3))), "1 - exp(dot(x, w)) is wrong."


def test_the_results_are_copies():
    x, X = matrix("x"), numbers(2, 3)
    assert not np.shares_memory(function([x], x.T)(X), X), (
        "The result of x.T is a view of the caller's array. Return np.array(...) of each result."
    )


def test_lengths_are_checked():
    x, y = vector("x"), vector("y")
    f = function([x, y], exp(x) + y)
    try:
        f(numbers(3), numbers(1))
    except ValueError:
        return
    raise AssertionError(
        "Vectors of lengths 3 and 1 were added. Before a node's line, write a check for each pair "
        "in node.equal_lengths."
    )


def test_updates_and_givens():
    x, i = vector("x"), lscalar("i")
    w, rows = shared(1.0, "w"), shared([[1.0, 2.0], [3.0, 4.0]], "rows")
    cost = (w * x).sum()
    step = function([i], cost, updates={w: w - grad(cost, w)}, givens={x: rows[i]})
    assert len(step.code(np.array(1), *[v.storage for v in step.program.shared])) == 2, (
        "The code must return the new shared values too. Use program.results, not program.outputs."
    )
    assert (step(1), w.get_value()) == (7, -6), "A step with updates and givens is wrong."
