"""Stage 8: shared variables, updates and givens."""

from contextlib import suppress

import numpy as np
from graph import exp, lscalar, scalar, shared
from graph.program import Function, Program
from graph.traverse import leaves, substitute
from interpreter import Interpreter, evaluate
from numerical import close


def interpreted(inputs, outputs, updates):
    return Function(Program(inputs, outputs, updates), Interpreter())


def test_a_call_reads_the_shared_values():
    x, w = scalar("x"), shared(2.0, "w")
    f = interpreted([x], [x - w, x], {})
    assert isinstance(f(5.0), list), "run must return a list of the outputs."
    assert close(f(5.0), [3, 5]), "Pass self.code the inputs first, and then the shared values."
    w.set_value(4.0)
    assert close(f(5.0), [1, 5]), "run must read the shared values anew at each call."


def test_a_call_makes_the_updates():
    x, total = scalar("x"), shared(1.0, "total")
    found = interpreted([x], [total], {total: total + x})(5.0)
    assert len(found) == 1, "run must return the outputs alone, without the new shared values."
    assert found[0] == 1, "The outputs must be computed from the old shared values."
    assert total.get_value() == 6, (
        f"After total = 1 + 5, total holds {total.get_value()}. The new values follow the outputs "
        "in what self.code returns, and go into each variable's `storage`."
    )


def test_the_updates_happen_together():
    a, b = shared(1.0, "a"), shared(2.0, "b")
    interpreted([], [], {a: b, b: a})()
    assert a.get_value() != b.get_value(), (
        "The updates {a: b, b: a} should swap a and b, but made them equal. It looks as if they "
        "are applied one after another. Compute all from the old values, and only then store them."
    )
    assert (a.get_value(), b.get_value()) == (2, 1), (
        "The updates {a: b, b: a} should swap a and b. The new values are in the order of "
        "self.program.updates, which may not be that of self.program.shared."
    )


def test_a_call_that_fails_changes_nothing():
    i, calls, table = lscalar("i"), shared(0, "calls"), shared([1.0], "table")
    with suppress(IndexError):
        interpreted([i], [table[i]], {calls: calls + 1})(7)
    assert calls.get_value() == 0, "A call that failed has made an update. Store last of all."


def test_substitute():
    x, y, z = scalar("x"), scalar("y"), scalar("z")
    untouched = exp(y)
    inner = x * x
    old = inner + untouched
    found = substitute([old, x, untouched], {x: z})
    assert isinstance(found, list) and len(found) == 3, "Return a list: a variable for each output."
    assert inner.owner.inputs == (x, x), "substitute has changed the original graph. Build anew."
    assert set(leaves(found[:1])) == {y, z}, (
        "x is still in the copy. A node must be rebuilt on the copies of its inputs, however far "
        "it is from x."
    )
    assert found[1] is z, "An output may itself be replaced."
    assert found[2] is untouched, "What does not depend on x is kept. node.rebuilt sees to that."
    assert close(evaluate(found[:1], {y: np.array(0.0), z: np.array(3.0)}), [10]), (
        "The copy computes something else than the original."
    )


def test_substitute_replaces_once():
    x, y = scalar("x"), scalar("y")
    inner = exp(x)
    assert leaves(substitute([inner * inner], {inner: y, x: x + 1})) == [y], (
        "A variable that has an owner can be replaced too. Do not let its copy take the place of "
        "its replacement."
    )
    assert substitute([x - y], {x: y, y: x})[0].owner.inputs == (y, x), (
        "{x: y, y: x} must swap the two. Do not substitute inside a replacement."
    )
    replacements = {x: y}
    substitute([inner], replacements)
    assert replacements == {x: y}, "substitute has changed `replacements`. Work in a copy."
