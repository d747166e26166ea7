"""Stage 9: generating code."""

from contextlib import suppress

import numpy as np
from graph import Elementwise, exp, function, shared, switch
from graph.codegen import Writer
from graph.program import Program
from tools import M, U, V, close, gives, m, u, v, x, y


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
            "symbol only if there is one, and the function is a np.ufunc. With one operand, the "
            "symbol goes in front. In a call, only `refer` knows the function's name."
        )


def test_the_lines():
    out = exp(v)
    lines = Writer().body(Program([v], [out * out], {}))
    assert isinstance(lines, list) and {*map(type, lines)} == {str}, (
        "Writer.body must return a list of strings, one for each line."
    )
    assert lines[-1].startswith("return ["), "The last line must be `return [...]`."
    assert str(lines).count("np.exp(") == 1, "Each node must get exactly one line."
    assert "raise" not in lines[-2], "A node's checks must come before its line, which may fail."


def test_a_function():
    """Write the nodes in topological order, with names from self.names.of."""
    found, view = function([m], [1 - m @ shared(V, "m"), m.T])(M)
    assert close(found, 1 - M @ V), (
        "1 - dot(m, w) is wrong. Two variables may have the same name, so ask self.names.of."
    )
    assert not np.shares_memory(view, M), (
        "The result of m.T is a view of the caller's array. Return a copy of each result."
    )


def test_updates():
    """Use program.results, which has the updates too."""
    w = shared(U)
    function([v], [], {w: u[:]}, {u: v})(V)
    assert gives(w, V), "The update is wrong. The new shared values come last in program.results."
    assert not np.shares_memory(w.storage, V), "Copy the new shared values, like the outputs."


def test_lengths_are_checked():
    with suppress(ValueError):
        function([u, v], switch(u > 1, u, v))(U, [1])
        raise AssertionError(
            "Vectors of lengths 3 and 1 were combined. Before a node's line, write a check for "
            "each pair in node.equal_lengths."
        )
