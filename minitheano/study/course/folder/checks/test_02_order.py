"""Stage 2: topological order."""

from itertools import islice

from graph import exp, log, scalar, shared
from graph.node import Apply
from graph.traverse import leaves, topological_order, walk


def check_order(outputs, expected, stop=(), inputs_of=lambda node: node.inputs, advice=""):
    walked = walk(outputs, stop, inputs_of)
    assert walked is not None, "walk must yield the nodes, or return them."
    order = list(islice(walked, 100))
    assert all(isinstance(n, Apply) for n in order), "walk must yield nodes: a variable's owner."
    assert len(order) == len(set(order)), (
        "walk yields a node twice. Remember the nodes that you have seen."
    )
    assert set(order) == {variable.owner for variable in expected}, (
        f"walk should give the nodes of {expected}, but gave those of "
        f"{[node.output for node in order]}. {advice}"
    )
    for position, node in enumerate(order):
        for operand in node.inputs:
            assert operand.owner not in order[position:], (
                f"walk has the wrong order: {node.output} comes before {operand}, which it needs. "
                "Yield a node only when all of its inputs are done."
            )


def diamond():
    """a is used by b and by c, which also uses b."""
    a = exp(scalar("x"))
    b = log(a)
    c = a * b
    d = b + a
    a.name, b.name, c.name, d.name = "abcd"
    return a, b, c, d


def test_a_chain():
    a, b, _, _ = diamond()
    check_order([b], [a, b])
    check_order([scalar("x")], [], advice="A leaf has no node.")


def test_a_variable_that_is_used_twice():
    a, b, c, d = diamond()
    check_order([c], [a, b, c])
    check_order([d], [a, b, d])
    check_order([c, a, d, c], [a, b, c, d], advice="Start from every one of the outputs.")


def test_stop():
    a, b, c, _ = diamond()
    advice = "Treat each variable in `stop` as a leaf, even if it is an output."
    check_order([c], [b, c], stop={a}, advice=advice)
    check_order([c], [], stop={c}, advice=advice)


def test_inputs_of():
    a, _, c, _ = diamond()
    advice = "Follow inputs_of(node), and not node.inputs."
    check_order([c], [a, c], inputs_of=lambda node: node.inputs[:1], advice=advice)


def test_a_deep_graph():
    y = scalar("x")
    for _ in range(1500):
        y = exp(y)
    try:
        found = len(topological_order([y]))
    except RecursionError:
        found = None
    assert found, "walk recurses, so a deep graph overflows Python's stack. Keep your own stack."
    assert found == 1500, f"A chain of 1500 nodes gave {found}."


def test_leaves():
    x, w = scalar("x"), shared(1.0, "w")
    y = x * w + x
    assert isinstance(leaves([y]), list), "leaves must return a list."
    assert set(leaves([y])) == {x, w}, f"The leaves of x * w + x are x and w, not {leaves([y])}."
    assert len(leaves([y])) == 2, "leaves must list each variable once."
    assert leaves([x]) == [x], "An output that has no owner is a leaf too."
    assert len(leaves([x + 1])) == 2, "A constant is a leaf too."
