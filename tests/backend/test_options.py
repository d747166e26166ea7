import pickle

import numpy as np
import pytest

import minitheano as theano
import minitheano.tensor as T
from minitheano.backend.mode import NanGuardMode


def test_defaults_names_and_dict_outputs():
    x, y, w = T.dscalars("x", "y", "w")
    inputs = [x, theano.In(y, value=1), theano.Param(w, default=2, name="weight")]
    f = theano.function(inputs, {"total": theano.Out((x + y) * w, borrow=True), "x": x})
    for g in (f, pickle.loads(pickle.dumps(f))):
        assert [g(33)["total"], g(33, 2)["total"], g(33, weight=1, y=0)["total"]] == [68, 70, 33]


def test_the_rewritten_graph_is_open_to_inspection():
    x = T.dscalar("x")
    f = theano.function([x], T.log(1 + x))
    assert [node.op.name for node in f.maker.fgraph.toposort()] == ["log1p"]
    assert [rewrite.rule for rewrite in f.rewrites] == ["log_of_one_plus"]
    without = theano.function([x], T.log(1 + x), mode=theano.Mode().excluding("log_of_one_plus"))
    assert without(1e-20) == 0 < f(1e-20)


def test_the_nan_guard_names_the_operation_the_line_and_the_pass():
    x = T.dvector("x")
    cost = T.sqrt(x).sum()
    f = theano.function([x], T.grad(cost, x), mode=NanGuardMode())
    assert f([4]) == 0.25
    forward = r"(?s)^sqrt\(x\) gave NaN, in the forward.*from -1 to 4.*cost = T.sqrt"
    with pytest.raises(AssertionError, match=forward):
        f([4, -1])
    with pytest.raises(AssertionError, match="(?s)an infinity, in the backward.*cost = T.sqrt"):
        f([4, 0])


def test_the_nan_guard_looks_inside_loops():
    x = T.dvector("x")
    f = theano.function([x], theano.map(T.log, x)[0], mode="NanGuardMode")
    with pytest.raises(AssertionError, match=r"^log\(x\[t\]\) gave NaN"):
        f([1, -1])


def test_a_profile_counts_each_operation():
    x = T.dmatrix("x")
    f = theano.function([x], T.tanh(T.dot(x, x)), profile=True)
    for _ in range(3):
        f(np.ones((2, 2)))
    assert {node.op.name: runs for node, runs in f.profile.runs.items()} == {"dot": 3, "tanh": 3}
    assert str(f.profile).startswith("3 calls") and "dot(x, x)" in str(f.profile)


def test_a_copy_may_have_other_state_or_no_updates():
    step, state, other = T.lscalar("step"), theano.shared(0), theano.shared(100)
    f = theano.function([step], state, updates={state: state + step})
    assert [f.copy(swap={state: other})(5), f.copy(delete_updates=True)(7)] == [100, 0]
    assert (state.get_value(), other.get_value()) == (0, 105)
