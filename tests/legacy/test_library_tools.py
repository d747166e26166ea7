"""What libraries ask of graphs, and Theano's rarer tools for gradients and for debugging."""

import pickle
import tracemalloc
from importlib import import_module

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose

import minitheano as theano
import minitheano.tensor as T
from minitheano.gof import graph

AT = np.array([0.5, 1.0, 2.0])


def test_the_parts_of_a_graph():
    x, w = T.dvector("x"), theano.shared(2.0)
    h = T.exp(x)
    y = h * w
    assert set(graph.variables([h], [y])) == {h, w, y}
    assert graph.orphans([h], [y]) == [w] and graph.ops([h], [y]) == {y.owner}
    assert y.get_parents() == [y.owner] and x.get_parents() == []
    assert y.owner.get_parents() == [h, w] and (y.owner.nin, y.owner.nout) == (2, 1)
    assert x.auto_name == x.auto_name != y.auto_name
    assert theano.compile.ops.shape_i(y, 0).eval({x: AT}) == 3


def test_a_type_makes_variables_types_and_values():
    assert T.dvector.make_variable("x").type == T.dvector
    assert (T.dvector.clone("float32"), T.dvector.clone(None, ())) == (T.fvector, T.dscalar)
    assert T.dvector.filter([1, 2]).dtype == "float64"
    with pytest.raises(TypeError, match="precision"):
        T.fvector.filter(AT)


def test_a_clone_is_a_new_leaf():
    x, w, two = T.dvector("x"), theano.shared(2.0), T.constant(2.0)
    y = x * w
    y.name, y.tag.note = "y", 1
    for variable in (x, w, two, y):
        twin = variable.clone()
        assert (twin.type, twin.name, twin.owner) == (variable.type, variable.name, None)
        assert twin.auto_name != variable.auto_name == variable.auto_name != twin.clone().auto_name
        assert vars(twin.tag) == vars(variable.tag) and twin.tag is not variable.tag
    w.clone().set_value(5.0)
    assert (w.get_value(), two.clone().data) == (5, 2)


@pytest.mark.parametrize("copy_inputs", [False, True])
def test_a_cloned_graph_has_nodes_of_its_own(copy_inputs):
    x = T.dvector("x")
    y = T.exp(x) * theano.shared(2.0)
    (new_x,), (new_y,) = graph.clone([x], [y], copy_inputs)
    assert (new_x is not x) == copy_inputs
    assert graph.ops([x], [y]).isdisjoint(graph.ops([new_x], [new_y]))
    assert_allclose(new_y.eval({new_x: AT}), 2 * np.exp(AT))


def test_a_renamed_op_is_still_the_same_op(python):
    script = """
import pickle, minitheano as theano, minitheano.tensor as T
z = T.dmatrix("z")
p = T.nnet.softmax(theano.map(T.exp, T.dot(z, z))[0])
y = T.log(p)
before = pickle.dumps(y)
y.owner.op.name = "my op"
assert T.log.name == "my op" and "my op" in repr(y)
assert b"my op" not in pickle.dumps(y)
assert pickle.loads(before).owner.op is pickle.loads(pickle.dumps(y)).owner.op is T.log
print(y.eval({z: [[3, 0], [0, 0]]})[0, 1])
"""
    assert_allclose(float(python("-c", script).stdout), 1 - np.exp(9))


def test_a_library_may_hang_notes_on_an_op_before_it_builds_anything(python):
    script = """
import pickle, minitheano.tensor as T
for op in (T.nnet.sigmoid, T.tanh):
    op.params = []
    op.name = "activation"
    op.params = [1]
z = T.dscalar("z")
y = T.log(T.nnet.sigmoid(z)) + T.tanh(z)
assert T.tanh.params == [1] and b"params" not in pickle.dumps(y)
print(y.eval({z: -1000}))
"""
    assert float(python("-c", script).stdout) == -1001


def test_what_an_op_computes_cannot_be_changed():
    with pytest.raises(AttributeError, match="axes"):
        T.dmatrix().sum().owner.op.axes = (0,)


def test_numpy_collects_scalar_variables():
    a, b, i = T.dscalars("a", "b", "i")
    assert np.hstack([[a, b], [], i]).tolist() == [a, b, i]
    assert np.append([a], values=b).tolist() == [a, b]
    assert np.vstack([a, b]).tolist() == [[a], [b]]
    assert np.column_stack([a, b]).tolist() == [[a, b]]
    assert np.insert([a, b], 1, i).tolist() == [a, i, b]
    assert np.atleast_1d(a).tolist() == [a]
    with pytest.raises(TypeError, match="hstack needs values"):
        np.hstack([a, T.dvector("v")])


def test_an_assert_passes_value_and_gradient_on_or_raises():
    x = T.dvector("x")
    y = T.opt.Assert("all positive")(x, T.all(x > 0), x.sum() < 9)
    f = theano.function([x], [y, T.grad((y**2).sum(), x)])
    assert_allclose(f(AT), [AT, 2 * AT])
    for bad in (-AT, 9 * AT):
        with pytest.raises(AssertionError, match="all positive"):
            f(bad)
    with pytest.raises(TypeError, match="scalar"):
        T.opt.assert_op(x, x > 0)
    theano.gradient.verify_grad(lambda v: T.opt.assert_op(v, v[0]), [AT], rng=np.random)


def test_debug_mode_as_a_class():
    x, mode = T.dscalar("x"), theano.compile.debugmode.DebugMode
    with pytest.raises(AssertionError, match="NaN"):
        theano.function([x], T.log(x), mode=mode())(-1)
    assert np.isnan(theano.function([x], T.log(x), mode=mode(check_isfinite=False))(-1))


@pytest.mark.parametrize(
    ("path", "name", "same"),
    [
        ("updates", "OrderedUpdates", theano.OrderedUpdates),
        ("tensor.var", "TensorVariable", T.TensorVariable),
        ("tensor.type", "TensorType", T.TensorType),
        ("tensor.elemwise", "Elemwise", T.Elemwise),
        ("sandbox.linalg", "cholesky", T.slinalg.cholesky),
        ("sandbox.linalg.ops", "matrix_inverse", T.nlinalg.matrix_inverse),
    ],
)
def test_longer_paths_to_a_name(path, name, same):
    assert getattr(import_module(f"minitheano.{path}"), name) is same


def test_the_module_var_does_not_hide_the_function(python):
    script = """
import minitheano
minitheano.install_as_theano()
from theano.tensor.var import TensorVariable
import theano.tensor as T
print(T.var([1.0, 3.0]).eval())
"""
    assert float(python("-c", script).stdout) == 1


def test_a_predefined_optimiser_can_be_narrowed_and_given_to_a_mode():
    z = T.dscalar("z")
    y = T.log(T.nnet.sigmoid(z))
    whole = theano.compile.predefined_optimizers[theano.config.optimizer]
    narrow = whole.excluding("stabilize", "scanOp_pushout_output")
    assert theano.function([z], y, mode=theano.Mode(optimizer=whole))(-1000) == -1000
    assert theano.function([z], y, mode=theano.Mode(optimizer=narrow))(-1000) == -np.inf


def test_input_storage_tells_inputs_from_shared_variables():
    x, w = T.dscalar("x"), theano.shared(2.0, "w")
    storage = theano.function([x], x * w).input_storage
    assert [(cell.name, cell.data) for cell in storage] == [("x", None), ("w", 2)]
    with pytest.raises(AttributeError):
        storage[1].data = 3


def test_the_three_kinds_of_sparse_variable():
    S, matrix = theano.sparse, scipy.sparse.csr_matrix(np.eye(2))
    variables = [S.csr_matrix("x"), S.as_sparse(matrix), theano.shared(matrix), T.constant(1)]
    kinds = [S.SparseConstant, S.sharedvar.SparseTensorSharedVariable]
    assert [[isinstance(v, kind) for v in variables] for kind in kinds] == [
        [False, True, False, False],
        [False, False, True, False],
    ]


def test_a_backward_pass_in_two_stages():
    a, b = T.dscalars("a", "b")
    h = a**2
    (by_b,), (by_h,) = theano.subgraph_grad([b], [h], cost=h * b)
    (by_a,), _ = theano.subgraph_grad([a], [], start={h: by_h}, cost=5 * a)
    assert_allclose(theano.function([a, b], [by_a, by_b])(3, 2), [2 * 3 * 2 + 5, 9])


def test_numeric_grad():
    numeric = theano.gradient.numeric_grad(lambda x, w: (w * x**2).sum(), [AT, 3.0])
    assert_allclose(numeric.gf[0], 6 * AT, rtol=1e-5)
    wrong = [6 * AT + [0, 0, 1], np.array((AT**2).sum())]
    assert_allclose(numeric.max_err(wrong, 1e-4, 1e-4), [0, 2, 1, 1 / 25], rtol=1e-4)


def test_sparse_grad_has_the_values_of_the_dense_one():
    w = theano.shared(np.ones((3, 1)))
    assert T.grad(theano.sparse_grad(w[[2, 2]]).sum(), w).eval().tolist() == [[0], [0], [2]]
    with pytest.raises(TypeError, match="rows"):
        theano.sparse_grad(w)


def test_monitor_mode_calls_its_hooks_around_each_operation():
    seen = []

    def note(i, node, fn):
        seen.append((i, node.op.name, fn.inputs[0][0].tolist(), fn.outputs[0][0]))
        fn.inputs[0][0][...] = 7  # a copy

    x = T.dscalar("x")
    f = theano.function([x], T.exp(-x), mode=theano.compile.MonitorMode(note, note))
    assert [f(0), f(0)] == [1, 1]
    assert (
        seen == [(0, "neg", 0, None), (0, "neg", 0, 0), (1, "exp", 0, None), (1, "exp", 0, 1)] * 2
    )


def test_monitor_mode_sees_into_loops_and_branches_and_can_be_stored(capsys):
    x = T.dvector("x")
    rows, _ = theano.map(T.tanh, x)
    y = theano.ifelse.ifelse(x[0] > 0, rows * T.exp(x).shape[0], x)
    mode = theano.compile.MonitorMode(post_func=print).excluding("fusion", "simplify")
    f = pickle.loads(pickle.dumps(theano.function([x], y, mode=mode)))
    assert_allclose(f(AT), 3 * np.tanh(AT))
    assert capsys.readouterr().out.count(" tanh(x[t]) ") == 3


@pytest.mark.parametrize("length", [1, 8, 10])
def test_checkpoints_give_every_nth_step_and_the_same_gradient(length):
    xs, first, w, calls = T.dmatrix("xs"), T.dvector("first"), T.dscalar("w"), theano.shared(0)

    def step(x, h, w):
        return [(x * h).sum(), T.tanh(w * h + x)], {calls: calls + 1}

    results = []
    for loop, options in [(theano.scan, {}), (theano.scan_checkpoints, {"save_every_N": 4})]:
        (sums, states), updates = loop(step, xs, [None, first], w, **options)
        slopes = T.grad(sums[-1] + states[-1].sum(), [xs, first, w])
        f = theano.function([xs, first, w], [sums, states, *slopes], updates=updates)
        results.append(f(np.random.default_rng(0).normal(size=(length, 3)), AT, 0.9))
    kept = sorted({*range(3, length, 4), length - 1})
    plain, saving = results
    for expected, got in zip([plain[0][kept], plain[1][kept], *plain[2:]], saving, strict=True):
        assert_allclose(got, expected)
    assert calls.get_value() == 2 * length


def test_checkpoints_save_memory():
    first, peaks = T.dvector("first"), []
    for loop, options in [(theano.scan, {}), (theano.scan_checkpoints, {"save_every_N": 20})]:
        states, _ = loop(T.sin, outputs_info=first, n_steps=400, **options)
        f = theano.function([first], T.grad(states[-1].sum(), first))
        tracemalloc.start()
        f(np.ones(2000))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] / 4
