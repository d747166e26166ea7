"""Stage 9: generating code."""

from contextlib import suppress

import numpy as np
from graph import Elementwise, exp, function, shared
from graph.codegen import Writer
from graph.program import Program
from tools import M, U, V, blame, close, gives, m, u, v, x, y, z


def test_the_code_of_an_elementwise_op():
    for wanted, result in {
        "a - b": x - y,
        "-a": -x,
        "np.exp(a)": exp(x),
        "np.maximum(a, b)": Elementwise("larger", np.maximum, None)(x, y),
        "int_div(a, b)": x // y,
    }.items():
        found = Writer().expression(result.owner, "ab"[: len(result.owner.inputs)])
        assert found == wanted, (
            f"Elementwise.code should give {wanted!r}, but gave {found!r}. It writes the op's "
            "symbol only if there is one, and the function is a np.ufunc."
        )


def test_the_lines():
    out = exp(x)
    lines = Writer().body(Program([x], [out * out], {}))
    assert isinstance(lines, list) and {*map(type, lines)} == {str}, (
        "Writer.body must return a list of strings, one for each line."
    )
    assert lines[-1].startswith("return ["), "The last line must be `return [...]`."
    assert str(lines).count("np.exp(") == 1, "Each node must get exactly one line."


def test_a_function():
    with blame(NameError, "Write the nodes in topological order, with names from self.names.of."):
        found, view = function([m], [1 - m @ shared(V), m.T])(M)
    assert close(found, 1 - M @ V), "1 - dot(m, w) is wrong."
    assert not np.shares_memory(view, M), (
        "The result of m.T is a view of the caller's array. Return a copy of each result."
    )
    w = shared(1.0)
    with blame((NameError, ValueError), hint := "Use program.results, which has the updates too."):
        assert function([x], w * z, {w: w + z}, {z: -x})(7) == -7 and gives(w, -6), hint


def test_lengths_are_checked():
    with suppress(ValueError):
        function([u, v], exp(u) + v)(U, [1])
        raise AssertionError(
            "Vectors of lengths 3 and 1 were added. Before a node's line, write a check for each "
            "pair in node.equal_lengths."
        )
