"""A narrow or unsigned type, as an operand or as an argument, changes no result."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose

import minitheano as theano
import minitheano.tensor as T
from minitheano.compiler.catalog import CATALOG
from minitheano.graph.elementwise import Elementwise, result_dtype
from minitheano.sandbox.rng_mrg import MRG_RandomStreams
from minitheano.tensor.nnet import abstract_conv, neighbours
from minitheano.tensor.shared_randomstreams import RandomStreams
from minitheano.tensor.signal import pool

EXTREMES = [
    np.array([True, False]),
    np.int8([-128, 127]),
    np.uint8([255, 200]),
    np.int16([300, -300]),
    np.uint32([70_000, 2**32 - 1]),
    np.float16([300, 0.1]),
    np.float32([1e30, 0.1]),
]
BINARY = [
    name
    for name, op in CATALOG.items()
    if isinstance(op, Elementwise) and op is not T.switch
    if result_dtype(op.function, ("float64",) * 2) == "float64"
]


@pytest.mark.parametrize("name", BINARY)
def test_a_narrow_operand_acts_as_its_value_in_float64(name):
    x = T.dvector("x")

    def results(other, step):
        out = CATALOG[name](*[x, theano.shared(other)][::step])
        if name == "chi2sf" and step == -1:  # which has no slope by its second operand
            return [out]
        return [out, T.grad((out + x).sum(), x)]

    got, want = [], []
    for other, step in itertools.product(EXTREMES, [1, -1]):
        got += results(other, step)
        want += results(other.astype("float64"), step)
    with np.errstate(all="ignore"):
        assert_allclose(*(theano.function([x], v)([0.5, 1.25]) for v in (got, want)), rtol=1e-12)


def test_softsign_and_batch_normalization_do_not_wrap():
    assert_allclose(T.nnet.softsign(np.int8([-128, 127])).eval(), [-128 / 129, 127 / 128])
    assert_allclose(T.nnet.batch_normalization(np.uint8([1]), 1, 0, np.uint8([3]), 2).eval(), -1)


M = np.arange(1.0, 21).reshape(4, 5)
LONG = np.arange(300.0)
IMAGES = np.arange(400.0).reshape(1, 1, 20, 20)
W = np.ones((5, 2)), np.zeros(2), np.arange(1000.0).reshape(2, 5, 100) / 1e4, np.zeros((2, 100))

# In each, `n` converts an integer argument. These take a symbolic one too.
SYMBOLIC = """
T.triu(M, n(0)); T.tril(M, n(1)); T.diagonal(M, n(1)); T.diag(M[0], n(1)); T.diag(M, n(2))
T.eye(n(3), n(4), n(1)); T.tri(n(3), n(4), n(1)); T.extra_ops.fill_diagonal_offset(M, 0, n(1))
T.arange(n(5), n(0), -1); T.arange(n(100), n(127), n(20)); T.stack(T.mgrid[n(1) : n(3), : n(2)])
T.zeros((n(2), n(3))); T.alloc(M[0], n(2), n(5)); T.reshape(M, (n(2), -1))
T.tile(M, n(100)); T.tile(M, (n(2), n(3))); T.repeat(M, n(100), 1); T.roll(LONG, n(100))
T.stack(T.split(LONG, [n(100)] * 3, 3)); T.take(LONG, n(127), mode='wrap'); LONG[n(100) :: n(100)]
T.choose(n(1), M); T.extra_ops.bartlett(n(100)); T.extra_ops.to_one_hot(T.stack([n(1)]), n(3))
T.bincount(T.stack([n(127)]), minlength=n(3)); T.specify_shape(M, (n(4), n(5)))
T.stack(T.extra_ops.unravel_index(n(127), (n(100), n(100))))
T.extra_ops.ravel_multi_index((n(99), n(99)), (n(100), n(100)))
pool.pool_2d(IMAGES, (n(16), n(16)), True, mode='average_exc_pad')
pool.pool_2d(IMAGES, (n(3), n(3)), False, (n(2), n(2)))
T.stack(pool.Pool.out_shape((n(2), n(127)), (n(3), n(3)), True, None, (n(0), n(2))))
neighbours.images2neibs(IMAGES, (n(16), n(16)), (n(2), n(2)))
T.stack(abstract_conv.get_conv_output_shape((1, 1, n(127)), (1, 1, n(100)), 'full', (2,)))
T.nnet.h_softmax(M, n(4), 200, n(2), n(100), *W, target=T.stack([n(127)] * 4))
T.nnet.h_softmax(M, n(4), n(120), n(2), n(100), *W); abstract_conv.bilinear_upsampling(IMAGES, n(7))
T.var(M, ddof=n(1)); RandomStreams(1).normal((n(20), n(20))); RandomStreams(1).permutation(n=n(9))
RandomStreams(1).random_integers((9,), n(1), n(127)); RandomStreams(1).choice((9,), n(127))
RandomStreams(1).binomial((9,), n(127)); RandomStreams(1).multinomial((2,), n(127), [0.5, 0.5])
MRG_RandomStreams(1).normal((n(20), n(20)), nstreams=4)
MRG_RandomStreams(1).multinomial(n=n(100), pvals=M / 100, nstreams=4)
"""
# And these take a number alone.
FIXED = """
T.tensordot(M, M, n(2)); T.batched_tensordot(M, M, n(1)); T.nlinalg.matrix_power(M[:, :4], n(3))
T.nlinalg.tensorinv(M[:, :4] ** M[:, 1:], n(1)); T.extra_ops.diff(M, n(2), n(0)); M.norm(n(3), n(1))
T.sum(M, n(1)); T.cumsum(M, n(0)); T.sort(M, n(0)); T.stack([M, M], n(0)); T.flatten(M, n(1))
T.shape_padleft(M, n(1)); T.shape_padaxis(M, n(0)); T.as_tensor_variable(M[None], ndim=n(2))
T.tile(M, 2, ndim=n(3)); T.stack(T.split(M, [2, 2], n(2), n(0))); T.diagonal(M, 0, n(1), n(0))
T.nnet.conv2d(IMAGES, IMAGES, border_mode=n(2), subsample=(n(2), n(2)), num_groups=n(1))
abstract_conv.causal_conv1d(IMAGES[0], IMAGES[0], (1, 20, n(20)), filter_dilation=n(20))
abstract_conv.bilinear_upsampling(IMAGES, frac_ratio=(n(20), n(3)))
pool.Pool(ndim=n(1))(M, (n(2),)); pool.max_pool_2d_same_size(M, (n(2), n(2)))
MRG_RandomStreams(n(1)).uniform((9,), nstreams=n(100))
"""
CALLS = [
    (call, symbolic)
    for text, symbolic in [(SYMBOLIC, False), (SYMBOLIC, True), (FIXED, False)]
    for line in text.strip().splitlines()
    for call in line.split("; ")
]
NAMES = {"T": T, "abstract_conv": abstract_conv, "neighbours": neighbours, "pool": pool, "W": W}
NAMES |= {"RandomStreams": RandomStreams, "MRG_RandomStreams": MRG_RandomStreams}


@pytest.mark.parametrize(("call", "symbolic"), CALLS)
def test_a_narrow_argument_acts_as_a_python_int(call, symbolic):
    data = {"M": theano.shared(M), "LONG": theano.shared(LONG), "IMAGES": theano.shared(IMAGES)}

    def results(n):
        out = eval(call, NAMES | data | {"n": n})
        cost = (out.astype("float64") ** 2).sum()
        slopes = T.grad(cost, list(data.values()), disconnected_inputs="ignore")
        return theano.function([], [out, *slopes])()

    want = results(int)
    for kind in [np.int8, np.uint64]:
        got = results((lambda k, kind=kind: theano.shared(kind(k))) if symbolic else kind)
        for ours, right in zip(got, want, strict=True):
            assert_allclose(ours, right, strict=True, err_msg=kind.__name__)
