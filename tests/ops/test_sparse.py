"""Sparse variables in every place where a variable can stand."""

import pickle

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import minitheano as theano
import minitheano.tensor as T
from minitheano import sparse
from minitheano.compile import NanGuardMode
from minitheano.ifelse import ifelse

DENSE = np.array([[0, 2.0, 0], [1.0, 0, 3.0]])
CSR = scipy.sparse.csr_matrix(DENSE)
W = np.arange(6.0).reshape(3, 2)


def assert_matrix(got, want, format="csr"):
    assert isinstance(got, getattr(scipy.sparse, f"{format}_matrix"))
    assert_allclose(got.toarray(), want)


@pytest.mark.parametrize(
    "value", [CSR, CSR.tocoo(), scipy.sparse.csc_array(CSR), CSR.astype("int8"), DENSE]
)
def test_an_input_takes_any_format(value):
    x = sparse.csr_dmatrix("x")
    assert_matrix(theano.function([x], 2 * x)(value), 2 * DENSE)


def test_an_input_loses_precision_only_on_request():
    x = sparse.csr_fmatrix("x")
    with pytest.raises(TypeError, match="lose precision"):
        theano.function([x], x)(CSR)
    assert theano.function([x], x, allow_input_downcast=True)(CSR).dtype == "float32"
    assert CSR.dtype == "float64"


def test_the_callers_matrix_is_neither_changed_nor_handed_back():
    x = sparse.csr_dmatrix("x")
    messy = scipy.sparse.csr_matrix(([1.0, 2.0, 4.0], [2, 0, 2], [0, 3]), (1, 3))
    assert_matrix(x.eval({x: messy}), [[2, 0, 5]])
    assert messy.indices.tolist() == [2, 0, 2]
    for got in theano.function([x], [x, x.T, sparse.csm_data(x)])(CSR):
        assert not np.shares_memory(got.data, CSR.data)


def test_minibatches_of_a_shared_matrix_train_dense_weights():
    data, w = theano.shared(CSR), theano.shared(W)
    x, i = sparse.csc_dmatrix("x"), T.lscalar("i")
    updates = {w: w - T.grad(theano.dot(x, w).sum(), w)}
    step = theano.function([i], updates=updates, givens={x: data[i : i + 1]})
    step(0), step(1)
    assert_allclose(w.get_value(), W - DENSE.sum(0)[:, None])


def test_the_gradient_of_dense_weights_never_writes_the_zeros_out():
    n = 10**6  # dense, it would take 8 TB
    x, w = sparse.csr_dmatrix("x"), theano.shared(np.ones((n, 1)))
    cost = (sparse.structured_dot(x, w) ** 2).sum() / x.shape[0]
    assert_allclose(T.grad(cost, w).eval({x: scipy.sparse.eye(n)}), 2 / n)


@pytest.mark.parametrize(("dot", "where"), [(sparse.structured_dot, DENSE != 0), (sparse.dot, 1)])
def test_a_shared_matrix_is_trained_by_its_sparse_gradient(dot, where):
    x = theano.shared(CSR.tocsc())
    theano.function([], updates={x: x - 0.1 * T.grad(dot(x, W).sum(), x)})()
    assert_matrix(x.get_value(), DENSE - 0.1 * W.sum(1) * where, "csc")


def test_a_shared_matrix_keeps_its_own_copy():
    value = CSR.copy()
    x = theano.shared(value)
    value.data[:] = x.get_value().data[:] = 9
    assert_matrix(x.get_value(), DENSE)
    x.set_value(CSR.T)
    assert_matrix(x.eval(), DENSE.T)


def test_constants_and_defaults():
    x = sparse.csr_dmatrix("x")
    assert_matrix(sparse.as_sparse_variable(CSR).eval(), DENSE)
    assert_allclose(sparse.dot(CSR, W).eval(), DENSE @ W)
    assert_matrix(theano.function([], x.T, givens={x: CSR})(), DENSE.T, "csc")
    assert_matrix(theano.function([theano.In(x, value=CSR)], -x)(), -DENSE)
    assert isinstance(theano.clone(x.T, {x: 2 * x}), sparse.SparseVariable)


def test_a_dense_operand_on_either_side():
    x, d = theano.shared(CSR), theano.shared(np.ones((2, 3)))
    assert_allclose((d - x).eval(), 1 - DENSE)
    assert_matrix((d * x).eval(), DENSE)
    assert_matrix(T.grad((x + d).sum(), x).eval(), DENSE != 0)
    assert (x.astype("float32") * 0.1).dtype == "float32"


def test_a_loop_reads_a_sparse_matrix_and_is_differentiated():
    a, h0 = sparse.csr_dmatrix("a"), T.dvector("h0")
    states, _ = theano.scan(lambda h, a: sparse.dot(a, h), None, h0, a, n_steps=2)
    f = theano.function([a, h0], [states[-1], *T.grad(states[-1].sum(), [h0, a])])
    square, start, ones = DENSE[:, :2], np.array([1.0, 2.0]), np.ones(2)
    last, to_start, to_a = f(square, start)
    assert_allclose(last, square @ square @ start)
    assert_allclose(to_start, ones @ square @ square)
    assert_matrix(to_a, np.outer(ones, square @ start) + np.outer(ones @ square, start))


def test_branches_read_a_sparse_matrix_and_share_work_on_it():
    x, w, c = sparse.csr_dmatrix("x"), theano.shared(W), T.lscalar("c")
    doubled = (2 * x).T
    cost = ifelse(c > 0, sparse.dot(w.T, doubled).sum(), 0.0)
    cost += ifelse(c > 1, sparse.sp_sum(doubled), 0.0)
    f = theano.function([c, x], [cost, *T.grad(cost, [w, x])])
    for k in range(3):
        total, to_w, to_x = f(k, CSR)
        assert total == 2 * ((k > 0) * (DENSE @ W).sum() + (k > 1) * DENSE.sum())
        assert_allclose(to_w, 2 * (k > 0) * DENSE.T @ np.ones((2, 2)))
        assert_matrix(to_x, 2 * ((k > 0) * W.sum(1) + (k > 1) * np.ones((2, 3))))


def test_a_pickle_holds_plain_arrays_and_opens_as_it_was():
    x, kept = sparse.csr_dmatrix("x"), theano.shared(CSR, "kept")
    f = theano.function([x], x * CSR + kept, updates={kept: kept + x})
    stored = pickle.dumps((f, kept, x))
    assert b"scipy" not in stored
    f, kept, x = pickle.loads(stored)
    assert_matrix(f(CSR), DENSE**2 + DENSE)
    assert_matrix(kept.get_value(), 2 * DENSE)
    assert_matrix(x.T.eval({x: CSR}), DENSE.T, "csc")


def test_the_study_tools_show_it():
    x, w = sparse.csr_dmatrix("x"), theano.shared(W, "w")
    cost = (sparse.structured_dot(x + theano.shared(CSR, "s"), w) ** 2).sum()
    assert "sparse_dot" in str(theano.formula(cost)) and "sparse_dot" in theano.pp(cost)
    assert "3 stored" in str(theano.explain(cost, [w, x], values={x: CSR}))
    assert "3 stored" in theano.draw(cost, wrt=w, values={x: CSR}).source
    assert "sparse_dot" in theano.printing.debugprint(cost, file="str")


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_check_grad_moves_the_stored_entries(dtype):
    x, w = theano.shared(CSR.tocsc().astype(dtype)), theano.shared(W.astype(dtype))
    cost = T.tanh(sparse.structured_dot(x[::-1] * 0.1, w)).sum()
    assert theano.check_grad(cost, [x, w])
    assert not theano.check_grad(theano.gradient.grad_scale(cost, 2), x)


def test_test_values_and_the_guard_see_the_entries():
    x = sparse.csr_dmatrix("x")
    x.tag.test_value = CSR
    with theano.change_flags(compute_test_value="raise"):
        assert_array_equal(sparse.dot(2 * x, W).tag.test_value, 2 * DENSE @ W)
    with pytest.raises(AssertionError, match="NaN"):
        theano.function([x], x.T, mode=NanGuardMode())(CSR * np.nan)


@pytest.mark.parametrize(
    "misuse",
    [
        T.exp,
        T.sum,
        lambda x: x / 2,
        lambda x: T.concatenate([x, x]),
        lambda x: theano.map(sparse.sp_sum, x),
        lambda x: theano.scan(lambda y: 2 * y, None, x, n_steps=2),
        lambda x: theano.scan(lambda y: 2 * y, None, None, x, n_steps=2),
        lambda x: theano.function([], x, givens={x: DENSE}),
        lambda x: theano.function([x], updates={theano.shared(DENSE): x}),
        lambda x: sparse.dense_from_sparse(T.dmatrix()),
    ],
)
def test_sparse_and_dense_are_not_mistaken_for_each_other(misuse):
    with pytest.raises(TypeError, match="sparse"):
        misuse(sparse.csr_dmatrix("x"))


def test_bad_shapes_and_indices_are_errors():
    x = sparse.csr_dmatrix("x")
    with pytest.raises(ValueError, match="axis 1 of x has length 3"):
        sparse.dot(x, W.T).eval({x: CSR})
    with pytest.raises(ValueError, match="must be < 3"):
        sparse.CSR([1.0], [7], [0, 1], (1, 3)).eval()
    with pytest.raises(IndexError):
        x[[2]].eval({x: CSR})


def test_scipy_is_not_imported_until_a_matrix_is_computed(python):
    program = (
        "import sys, minitheano.sparse as S; S.csr_matrix().T; assert 'scipy' not in sys.modules"
    )
    python("-c", program)
