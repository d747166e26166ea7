import pickle

import numpy as np
import pytest

import minitheano as theano
import minitheano.tensor as T
from minitheano.compiler.mode import NanGuardMode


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


@pytest.mark.parametrize("loose", [np.zeros(2, "float32"), [0.0, 0.0]])
def test_strict_takes_only_arrays_of_the_very_dtype_even_after_a_pickle(loose):
    x, w = T.dvector("x"), theano.shared(np.ones(2), strict=True)
    f = theano.function([theano.In(x, strict=True)], x, allow_input_downcast=True)
    stored_f, stored_w = pickle.loads(pickle.dumps((f, w)))
    for take in (f, f.copy(), stored_f, w.set_value, stored_w.set_value):
        take(np.ones(2))
        with pytest.raises(TypeError, match="strict"):
            take(loose)


def test_a_shared_variable_downcasts_only_if_allowed():
    allowed = theano.shared(np.int8(0), allow_downcast=True)
    allowed.set_value(1.5)
    assert allowed.get_value() == 1
    with pytest.raises(TypeError, match="precision"):
        theano.shared(np.int8(0)).set_value(1.5)


def test_an_input_may_be_nameless_or_implicit():
    x, y = T.dscalars("x", "y")
    f = theano.function([theano.In(x, autoname=False), theano.In(y, value=2, implicit=True)], x * y)
    assert f(3) == 6
    with pytest.raises(TypeError, match="'x' is not the name"):
        f(x=3)
    with pytest.raises(TypeError, match="given 2 values"):
        f(3, 4)


@pytest.mark.parametrize("dtype", ["int32", "uint8", "bool"])
@pytest.mark.parametrize(
    "formula",
    [T.mean, T.var, T.std, T.exp, T.nnet.softmax, lambda x: x + x, lambda x: T.grad(x.mean(), x)],
)
def test_integers_in_place_of_floats_give_what_those_floats_would(formula, dtype):
    x, whole = T.dvector("x"), T.vector("whole", dtype)
    data, y = np.array([0, 1, 1], dtype), formula(x)
    f = theano.function([whole], y, givens={x: whole}, rebuild_strict=False)
    cloned = theano.clone(y, {x: whole}, strict=False)
    assert f(data).tolist() == cloned.eval({whole: data}).tolist() == y.eval({x: data}).tolist()


def test_a_loose_given_changes_neither_a_rank_nor_the_dtype_of_a_shared_variable():
    x, wide, m = T.fscalar("x"), T.dscalar("wide"), T.fmatrix("m")
    w = theano.shared(np.float32(0), "w")
    with pytest.raises(TypeError, match="update of w"):
        theano.function([wide], updates={w: w + x}, givens={x: wide}, rebuild_strict=False)
    with pytest.raises(TypeError, match="number of axes"):
        theano.function([m], x + 1, givens={x: m}, rebuild_strict=False)


def test_no_default_updates_takes_a_list():
    count = theano.shared(0)
    with pytest.raises(TypeError, match="list of shared variables"):
        theano.function([], count, no_default_updates=count)


def test_grad_refuses_options_that_it_does_not_know():
    x, y = T.dscalars("x", "y")
    assert T.grad(x, y, disconnected_inputs="ignore", return_disconnected="None") is None
    for option in ({"return_disconnected": "nothing"}, {"null_gradients": "zero"}):
        with pytest.raises(ValueError, match=next(iter(option))):
            T.grad(x, x, **option)


def test_theanos_ways_to_the_nodes_and_to_a_stored_value():
    w = theano.shared(np.zeros(2))
    f = theano.function([], T.exp(w))
    assert [node.op for node in f.maker.fgraph.apply_nodes] == [T.exp]
    assert w.container.storage[0] is w.get_value(borrow=True)
    w.container.storage[0] = np.zeros(3)
    assert f().tolist() == [1, 1, 1]
