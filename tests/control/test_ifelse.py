import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import minitheano as theano
import minitheano.tensor as T
from minitheano.control.branches import ifelse
from tests.helpers import compiled, run_source


def test_the_other_branch_runs_neither_forwards_nor_backwards():
    x, i = T.dvector("x"), T.lscalar("i")
    y = ifelse(i < x.shape[0], x[i] ** 3 * 1, T.dot(x, x))
    first = T.grad(y, x)
    f = theano.function([x, i], [y, first, T.grad(first.sum(), x)])
    for g in (f, pickle.loads(pickle.dumps(f)), lambda *a: run_source(f, *map(np.array, a))):
        assert [v.tolist() for v in g([1.0, 2.0], 1)] == [8, [0, 12], [0, 12]]
        assert [v.tolist() for v in g([1.0, 2.0], 9)] == [5, [2, 4], [2, 2]]
    with pytest.raises(IndexError, match=r"x\[i\]"):
        f([1, 2], -9)


def test_a_nan_in_the_other_branch_passes_through_no_product():
    m, c = T.dmatrix("m"), T.iscalar("c")
    shared_work = T.dot(T.sqrt(m), m)
    y = ifelse(c, shared_work.sum(), 0.0) + ifelse(c > 1, shared_work.max(), m.sum())
    f = theano.function([m, c], [y, T.grad(y, m)])
    assert [v.tolist() for v in f([[-4.0]], 0)] == [-4, [[1]]]
    assert [v.tolist() for v in f([[4.0]], 1)] == [12, [[4]]]
    assert [v.tolist() for v in f([[4.0]], 2)] == [16, [[6]]]


def test_an_inner_condition_is_lazy_too():
    x, i = T.dvector("x"), T.lscalar("i")
    y = ifelse(i < x.shape[0], ifelse(x[i] > 0, T.sqrt(x[i]), -x[i]), 7.0)
    f = theano.function([x, i], [y, T.grad(y, x)])
    got = [[v.tolist() for v in f([4, -3], k)] for k in range(3)]
    assert got == [[2, [0.25, 0]], [3, [0, -1]], [7, [0, 0]]]


def test_lists_and_branches_of_different_lengths():
    a, b, c = T.dvector("a"), T.dvector("b"), T.iscalar("c")
    first, second = ifelse(c, [a, b], [b, a])
    f = theano.function([a, b, c], [first, second, T.grad((first**2).sum(), a)])
    given = np.array([1.0])
    assert [v.tolist() for v in f(given, [2, 3], 0)] == [[2, 3], [1], [0]]
    assert not np.shares_memory(f(given, [2, 3], 1)[0], given)


def test_a_constant_branch_is_not_handed_out():
    c = T.dscalar("c")
    f = theano.function([c], ifelse(c > 0, T.ones(2), T.zeros(2)))
    f(1)[:] = 5
    assert f(1).tolist() == [1, 1]


def test_long_chains_and_deep_nests():
    x = T.dscalar("x")
    chain, nest = x, x
    for k in range(60):
        chain = ifelse(x > k, chain * 1.01, chain + 1)
        nest = ifelse(x > k, x * k, nest)
    got = theano.function([x], [chain, T.grad(chain, x), nest, T.grad(nest, x)])(9.5)
    assert_allclose(got, [9.5 * 1.01**10 + 50, 1.01**10, 85.5, 9])


def test_a_branch_is_stabilised_across_its_edge():
    z = T.dscalar("z")
    p = T.nnet.sigmoid(z)
    y = ifelse(p < 0.5, T.log(p), p)
    assert compiled([z], [y, T.grad(y, z)])(-1000) == [-1000, 1]


def test_inside_scan():
    x = T.dvector("x")
    roots = theano.map(lambda v: ifelse(v > 0, T.sqrt(v), v), x)[0]
    assert T.grad(roots.sum(), x).eval({x: [4, -1]}).tolist() == [0.25, 1]


def test_a_branch_inside_scan_keeps_its_work_that_is_the_same_at_every_step():
    x, y = T.dvectors("x", "y")
    picked = theano.map(lambda v: ifelse(v > 0, y[5], v), x)[0]
    got = theano.function([x, y], [picked, T.grad(picked.sum(), y)])([-1, -2], [1])
    assert [value.tolist() for value in got] == [[-1, -2], [0]]


@pytest.mark.parametrize("choose", [ifelse, T.switch])
def test_a_branch_inside_scan_spoils_no_gradient_of_a_non_sequence(choose):
    x, k = T.dvector("x"), T.dscalar("k")
    ys = theano.map(lambda v: choose(v > 0, T.sqrt(k) * v, v * k), x)[0]
    assert T.grad(ys.sum(), k).eval({x: [-1, -2], k: -1}) == -3


@pytest.mark.parametrize(
    "build",
    [
        lambda s, root: T.switch(s > 0, root, 0) + ifelse(s > 0, root, 0.0),
        lambda s, root: ifelse(s < 0, T.switch(s > 0, root, 0), 2 * root),
        lambda s, root: T.switch(s > 0, ifelse(s > 5, s, 2 * root), 0),
    ],
)
def test_switch_and_ifelse_may_reject_the_same_variable(build):
    s = T.dscalar("s")
    f = theano.function([s], T.grad(build(s, T.sqrt(s)), s))
    assert [f(-1), f(4)] == [0, 0.5]


def test_choosing_between_the_outputs_of_one_loop():
    x, c = T.dvector("x"), T.iscalar("c")
    doubles, roots = theano.map(lambda v: (v * 2, T.sqrt(v)), x)[0]
    f = theano.function([x, c], T.grad(ifelse(c, doubles, roots).sum(), x))
    assert [f([-1, 0], 1).tolist(), f([4, 1], 0).tolist()] == [[2, 2], [0.25, 0.5]]


def test_the_condition_is_a_scalar():
    with pytest.raises(TypeError, match="T.switch"):
        ifelse(T.dvector() > 0, 1, 2)


def test_a_chain_is_not_a_nest_however_long():
    x = T.dscalar("x")
    chain = x
    for k in range(300):
        chain = ifelse(x > k, chain * 1.01, chain + 1)
    assert_allclose(theano.function([x], [chain, T.grad(chain, x)])(0.5), [299.505, 1.01])


def test_branches_may_share_a_long_chain_of_work():
    x, i = T.dscalar("x"), T.lscalar("i")
    h, total = x, 0
    for k in range(600):
        h = h + 1
        total += ifelse(T.eq(i, k), h, 0.0)
    assert total.eval({x: 0.5, i: 599}) == 600.5


@pytest.mark.parametrize("use", [T.grad, lambda y, x: theano.function([x], y)])
def test_a_nest_that_is_too_deep_is_refused(use):
    x = T.dscalar("x")
    nest = x
    for k in range(200):
        nest = ifelse(x > k, x, nest)
    with pytest.raises(ValueError, match="ifelse is nested more than 120 deep"):
        use(nest, x)
