"""Stage 5: the backward walk. Its first check uses plain numbers as adjoints."""

from graph import cast, exp, grad, gradient, log, scalar, switch
from graph.gradient import apply_rule, backpropagate
from tools import g, gives, v, value, x, y

WHOLE = cast(x, "int64")
TWICE = (
    " loses a share of x * x. One node may have the same operand twice, and it then gets two "
    "shares. A dict or a set of the operands would keep only one."
)


def doubling(node, adjoints):
    """A step back in which every input gets twice the adjoint of the output."""
    assert node.output in adjoints, (
        "backpropagate has the wrong order: it reached a node whose output has no adjoint yet. "
        "Walk from the cost towards the inputs."
    )
    return [(operand, 2 * adjoints[node.output]) for operand in node.inputs]


def adjoints_from(cost, *stop):
    seeds = {cost: 1}
    adjoints = backpropagate(seeds, doubling, stop)
    assert isinstance(adjoints, dict), "backpropagate must return the dict of adjoints."
    assert len(seeds) == 1, "backpropagate has changed `seeds`. Work in a copy."
    return adjoints


def test_the_walk():
    a = exp(x)
    b = log(a)
    assert adjoints_from(b) == {b: 1, a: 2, x: 4}, (
        "In a chain, each variable's adjoint is the one share that step_back gives it. The result "
        "holds the seeds as well."
    )
    assert {*adjoints_from(b, a)} == {a, b}, (
        "A variable in `stop` gets its adjoint like any other, but the walk must go no further."
    )
    assert adjoints_from(-a + b)[a] != 4, (
        "A variable that is used twice got only one of its shares. It looks like `=` where `+=` "
        "belongs: add each share to the adjoint so far."
    )
    assert adjoints_from(x * x)[x] == 4, "backpropagate" + TWICE
    assert adjoints_from(a + b)[x] == 12, (
        "backpropagate has the wrong order: it stepped through a node before its adjoint was "
        "complete, or more than once."
    )
    assert backpropagate({a: 1, b: 1}, doubling)[x] == 6, (
        "There may be several seeds, and one may depend on another. Make one walk from all of them."
    )


def shares_in(out):
    return [*(apply_rule(out.owner, {out: g}) or [])]


def test_no_adjoint():
    """apply_rule must yield nothing if the output has no adjoint."""
    assert not [*(apply_rule(exp(x).owner, {}) or [])], "With no adjoint, there are no shares."


def test_one_step_back():
    """apply_rule must yield (operand, share) for each operand."""
    shares = dict(shares_in(x * y))
    assert [*shares] == [x, y], "apply_rule must yield (operand, share) for each operand."
    assert gives([*shares.values()], [12, 8]), "Call the rule with g, the output, and the inputs."
    assert len(shares_in(x * x)) == 2, "apply_rule" + TWICE
    assert not shares_in(WHOLE) + shares_in(cast(x, "bool")), (
        "An output that is not a float gives no shares, whether it is an integer or a boolean."
    )


def test_missing_shares():
    """A share may be None, and a rule may leave out those of integers at the end, as in v[i]."""
    shares_in(v[WHOLE])
    assert len(shares_in(switch(x > 0, x, y))) == 2, "A share of None is zero. Leave it out."


def test_each_share_is_fitted_to_its_operand(monkeypatch):
    assert shares_in(scalar("x", "float32") * y)[0][1].dtype == "float32", (
        "apply_rule must give each share the dtype that its operand's adjoint has."
    )
    assert shares_in(y * WHOLE)[-1][1].type.is_float, (
        "An adjoint holds floats, even that of an integer. See adjoint_dtype."
    )
    monkeypatch.setattr(gradient, "undo_broadcasting", lambda *_: y)
    assert shares_in(-x) == [(x, y)], (
        "apply_rule must pass each share through undo_broadcasting, and use what that returns."
    )


def test_grad():
    found = grad(x * y + x * x * x, [x, y])
    found.append(grad(found[0], x))
    assert gives(found, [15, 2, 12]), (
        "For x * y + x * x * x at (2, 3), the derivatives by x, by y, and twice by x are 15, 2 and "
        f"12. Yours are {value(found)}."
    )
