"""Stage 2: topological order."""

from itertools import islice

from graph import exp, log, shared
from graph.node import Apply
from graph.traverse import leaves, topological_order, walk
from tools import deep, x


def check_order(outputs, expected, advice="", stop=(), inputs_of=lambda node: node.inputs):
    walked = walk(outputs, stop, inputs_of)
    assert walked is not None, "walk must yield the nodes, or return them."
    nodes = [*islice(walked, 100)]
    assert {*map(type, nodes)} <= {Apply}, "walk must yield nodes: a variable's owner."
    order = [node.output for node in nodes]
    assert len(order) == len({*order}), "walk yields a node twice. Remember those you have seen."
    assert {*order} == expected, f"walk should give the nodes of {expected}, not {order}. {advice}"
    for position, node in enumerate(nodes):
        assert not {*node.inputs} & {*order[position:]}, (
            f"walk has the wrong order, {order}. Yield a node only when all of its inputs are done."
        )


def test_walk():
    """a is used by b, and by c and d, which also use b."""
    a = exp(x)
    b = log(a)
    c, d = a * b, b + a
    check_order([b], {a, b})
    check_order([x], set(), "A leaf has no node.")
    check_order([c], {a, b, c})
    check_order([d], {a, b, d})
    check_order([c, a, d, c], {a, b, c, d}, "Start from every one of the outputs.")
    check_order([c], {b, c}, "Treat each variable in `stop` as a leaf.", {a})
    check_order([c], set(), "A variable in `stop` is a leaf even if it is an output.", {c})
    check_order([c], {a, c}, "Follow inputs_of(node).", (), lambda node: node.inputs[:1])
    assert len(topological_order([deep(x)])) == 1500, "A chain of 1500 nodes must give them all."


def test_leaves():
    w = shared(1.0, "w")
    found = leaves([deep(x) * w + x])
    assert isinstance(found, list), "leaves must return a list."
    assert {*found} == {x, w}, f"The leaves of x * w + x are x and w, not {found}."
    assert len(found) == 2, "leaves must list each variable once."
    assert leaves([x]) == [x], "An output that has no owner is a leaf too."
    assert len(leaves([2 * x + 1])) == 3, (
        "Each constant is a leaf too. Do not tell leaves apart by their names, which may be None."
    )
