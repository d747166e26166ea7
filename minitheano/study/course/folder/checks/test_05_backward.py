"""Stage 5: the backward walk. Its first checks use plain numbers as adjoints."""

import numpy as np
from graph import cast, exp, grad, gradient, log, scalar, switch
from graph.gradient import apply_rule, backpropagate
from interpreter import evaluate
from numerical import close


def doubling(node, adjoints):
    """A step back in which every input gets twice the adjoint of the output."""
    assert node.output in adjoints, (
        "backpropagate has the wrong order: it reached a node whose output has no adjoint yet. "
        "Walk from the cost towards the inputs."
    )
    return [(operand, 2 * adjoints[node.output]) for operand in node.inputs]


def adjoints_from(seeds, **options):
    adjoints = backpropagate(seeds, doubling, **options)
    assert isinstance(adjoints, dict), "backpropagate must return the dict of adjoints."
    return adjoints


def test_a_chain():
    x = scalar("x")
    a = exp(x)
    cost = log(a)
    seeds = {cost: 1}
    assert adjoints_from(seeds) == {cost: 1, a: 2, x: 4}, (
        "In a chain, each variable's adjoint is the one share that step_back gives it. The result "
        "holds the seeds as well."
    )
    assert seeds == {cost: 1}, "backpropagate has changed `seeds`. Work in a copy."
    assert x not in adjoints_from(seeds, stop={a}), "Pass `stop` on to topological_order."


def test_shares_add_up():
    x = scalar("x")
    a = exp(x)
    adjoints = adjoints_from({a * a: 1})
    assert adjoints[a] != 2, (
        "A variable that is used twice got only one of its shares. It looks like `=` where `+=` "
        "belongs: add each share to the adjoint so far."
    )
    assert (adjoints[a], adjoints[x]) == (4, 8), "The adjoint of a in a * a is its two shares' sum."
    assert adjoints_from({a + log(a): 1})[x] == 12, (
        "backpropagate has the wrong order: it stepped through a node before its adjoint was "
        "complete, or more than once."
    )


def test_one_step_back():
    x, y, g = scalar("x"), scalar("y"), scalar("g")
    out = x * y
    try:
        idle = list(apply_rule(out.owner, {}) or [])
    except KeyError:
        idle = None
    assert idle == [], "apply_rule must yield nothing if the node's output has no adjoint."
    pairs = list(apply_rule(out.owner, {out: g}) or [])
    assert [p[0] for p in pairs if isinstance(p, tuple)] == [x, y], (
        "apply_rule must yield a pair (operand, share) for each operand."
    )
    found = evaluate([p[1] for p in pairs], {x: np.array(2.0), y: np.array(3.0), g: np.array(5.0)})
    assert close(found, [15, 10]), "Call the rule with g, the output, and then the inputs."


def test_what_has_no_slope_gets_no_share():
    x, g = scalar("x"), scalar("g")
    whole = cast(x, "int64")
    assert not list(apply_rule(whole.owner, {whole: g}) or []), (
        "apply_rule must yield nothing if the node's output is not a float."
    )
    chosen = switch(x > 0, x, x)
    try:
        count = len(list(apply_rule(chosen.owner, {chosen: g})))
    except AttributeError:
        count = None
    assert count == 2, "A share of None stands for zero. apply_rule must leave it out."


def test_each_share_is_fitted_to_its_operand(monkeypatch):
    x, g = scalar("x", "float32"), scalar("g")
    out = x * scalar("y")
    share = dict(apply_rule(out.owner, {out: g}))[x]
    assert share.dtype == "float32", "apply_rule must cast each share to adjoint_dtype(operand)."
    monkeypatch.setattr(gradient, "undo_broadcasting", lambda share, operand: x)
    assert dict(apply_rule(out.owner, {out: g}))[x] is x, (
        "apply_rule must pass each share through undo_broadcasting, and use what that returns."
    )


def test_grad():
    x, y = scalar("x"), scalar("y")
    gx, gy = grad(x * y + x * x * x - log(y), [x, y])
    found = evaluate([gx, gy, grad(gx, x)], {x: np.array(2.0), y: np.array(4.0)})
    assert close(found, [16, 1.75, 12]), (
        "For x * y + x * x * x - log(y) at (2, 4), the derivatives by x, by y, and twice by x are "
        f"16, 1.75 and 12. Yours are {np.array(found)}."
    )
