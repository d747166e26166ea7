"""A user's own rewrite rules."""

import pickle

import numpy as np
import pytest

import minitheano as theano
import minitheano.tensor as T
from minitheano.compile import MonitorMode, NanGuardMode


def root_of_exp(node):
    inner = node.inputs[0].owner if node.op == T.sqrt else None
    return T.exp(inner.inputs[0] / 2) if inner and inner.op == T.exp else None


def compiled(*rules, mode=None):
    x = T.dvector("x")
    return theano.function([x], T.sqrt(T.exp(x)), mode=(mode or theano.Mode()).with_rules(*rules))


@pytest.mark.parametrize(
    "mode",
    [theano.Mode(), theano.Mode(optimizer=None), NanGuardMode(big_is_error=False), MonitorMode()],
)
def test_a_rule_fires_and_survives_a_copy_and_a_pickle(mode):
    f = compiled(root_of_exp, mode=mode)
    for g in (f, f.copy(), pickle.loads(pickle.dumps(f))):
        assert g([800.0]) == pytest.approx(np.exp(400))
        assert [rewrite.rule for rewrite in g.rewrites] == ["root_of_exp"]
    assert compiled()([800.0]) == [np.inf] and not mode.rules


def test_a_rule_reaches_into_a_loop_and_outlives_excluding():
    x = T.dvector("x")
    results, _ = theano.scan(lambda v, h: T.sqrt(T.exp(h + v)), x, T.constant(0.0, dtype="float64"))
    mode = theano.Mode().with_rules(root_of_exp).excluding("speed")
    mode = theano.Mode(optimizer=mode)
    assert theano.function([x], results, mode=mode)([800.0]) == pytest.approx(np.exp(400))


def test_a_rule_that_cannot_be_pickled_is_not_dropped():
    with pytest.raises((pickle.PicklingError, AttributeError), match="lambda"):
        pickle.dumps(compiled(lambda node: root_of_exp(node)))


@pytest.mark.parametrize(
    "replacement, error, words",
    [
        (lambda out, x: out, RuntimeError, "loops"),
        (lambda out, x: out * 1, RuntimeError, "loops"),
        (lambda out, x: T.exp(x / 2) * T.exp(x / 2), RuntimeError, "loops"),
        (lambda out, x: 3.0, TypeError, "a variable or None"),
        (lambda out, x: [x], TypeError, "a variable or None"),
        (lambda out, x: x.sum(), TypeError, "1-d .* by a 0-d"),
        (lambda out, x: T.outer(x, x), TypeError, "1-d .* by a 2-d"),
        (lambda out, x: x.sum(keepdims=True), TypeError, "broadcast"),
        (lambda out, x: T.cast(x, "int32"), TypeError, "int32"),
        (lambda out, x: x + T.dvector("stranger"), ValueError, "stranger"),
    ],
)
def test_a_faulty_rule_is_named(replacement, error, words):
    def faulty(node):
        return replacement(node.output, *node.inputs) if node.op == T.exp else None

    with pytest.raises(error, match=words) as caught:
        compiled(root_of_exp, faulty)
    assert "faulty" in str(caught.value) and "root_of_exp" not in str(caught.value)


def test_two_rules_that_undo_each_other_are_both_named():
    def there(node):
        return T.sin(*node.inputs) if node.op == T.exp else None

    def back(node):
        return T.exp(*node.inputs) if node.op == T.sin else None

    with pytest.raises(RuntimeError, match="back and there"):
        compiled(there, back)


def test_rules_are_functions_with_names_of_their_own():
    with pytest.raises(TypeError, match="function of a node"):
        theano.Mode().with_rules([root_of_exp])
    with pytest.raises(ValueError, match="Two rules"):
        theano.Mode().with_rules(lambda node: None, lambda node: None)
