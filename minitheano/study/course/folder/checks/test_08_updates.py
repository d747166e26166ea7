"""Stage 8: shared variables, updates and givens."""

from contextlib import suppress

from graph import exp, shared
from graph.program import Function, Program
from graph.traverse import leaves, substitute
from interpreter import Interpreter
from tools import close, deep, gives, x, y, z


def interpreted(outputs, updates):
    """A function of x."""
    return Function(Program([x], outputs, updates), Interpreter())


def test_a_call():
    """self.code takes the inputs, and then a value for each of self.program.shared. Cut its results
    after as many as there are outputs. With no updates, results[-0:] would be all of them."""
    w = shared(2.0)
    f = interpreted([x - w, x], {})
    assert isinstance(f(5), list), "run must return a list of the outputs."
    assert f(5), "run returns no outputs when there are no updates. results[:-0] is empty."
    assert close(f(5), [3, 5]), "Pass self.code the inputs first, and then the shared values."
    found = interpreted([w], {w: w + x})(5)
    assert len(found) == 1, "run must return the outputs alone, without the new shared values."
    assert found == [2], "The outputs must be computed from the old shared values."
    assert gives(w, 7), (
        f"After w = 2 + 5, w holds {w.storage}. The new values follow the outputs in what "
        "self.code returns, and go into each variable's `storage`."
    )
    assert f(7) == [0, 7], "run must read the shared values anew at each call."


def test_updates():
    a, b, s = map(shared, [1.0, 2.0, [1.0, 2.0]])
    interpreted([], {a: b, b: a})(0)
    assert a.storage != b.storage, (
        "The updates {a: b, b: a} should swap a and b, but made them equal. It looks as if they "
        "are applied one after another. Compute all from the old values, and only then store them."
    )
    assert gives([a, b], [2, 1]), (
        "The updates {a: b, b: a} should swap a and b. The new values are in the order of "
        "self.program.updates, which may not be that of self.program.shared."
    )
    interpreted([], {s: s[1:]})(0)
    assert gives(s, [2]), (
        "The update {s: s[1:]} must shorten s. Replace the stored array, and do not write into it."
    )
    with suppress(IndexError):
        interpreted([s[7]], {a: x})(0)
    assert gives(a, 2), "A call that failed has made an update. Store last of all."


def test_substitute():
    """A leaf that is not replaced stays as it is, even if it is an output."""
    untouched, inner, replacements = exp(y), x * x, {x: z}
    found = substitute([inner - y, x, untouched, inner * inner, deep(x), z], replacements)
    assert isinstance(found, list) and len(found) == 6, "Return a list: a variable for each output."
    assert gives(inner, 4), "substitute has changed the original graph. Build anew."
    assert len(replacements) == 1, "substitute has changed `replacements`. Work in a copy."
    assert x not in leaves(found[:1]), (
        "x is still in the copy. A node must be rebuilt on the copies of its inputs, however far "
        "it is from x."
    )
    assert gives(found[0], 22), "The copy computes something else than the original."
    assert found[1] is z, "An output may itself be replaced."
    assert found[2] is untouched, "What does not depend on x is kept. node.rebuilt sees to that."
    assert len({*found[3].owner.inputs}) == 1, "A variable got two copies. Keep each in a dict."
    assert gives(substitute([-inner], {inner: y, x: z}), [-3]), (
        "A variable that has an owner can be replaced too. Do not let its copy take the place of "
        "its replacement."
    )
    assert gives(substitute([x - y], {x: y, y: x}), [1]), (
        "{x: y, y: x} must swap the two. Do not substitute inside a replacement."
    )
