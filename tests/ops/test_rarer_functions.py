"""Functions that are built from other ops, against NumPy and SciPy, with their gradients."""

import numpy as np
import pytest
import scipy.linalg
import scipy.signal
import scipy.special
from numpy.testing import assert_allclose, assert_array_equal

import minitheano as theano
import minitheano.tensor as T
from minitheano.tensor import extra_ops, nlinalg, slinalg
from minitheano.tensor.nnet import abstract_conv, conv3d2d, neighbours
from minitheano.tensor.signal import pool
from tests.helpers import finite_differences

WHICH, TARGETS = np.array([[0, 1, 2], [2, 2, 0]]), np.array([4, 0, 4])


def definite(a):
    return a + np.diag([6.0, 9.0, 12.0])


def two_levels(x, w1, b1, w2, b2):
    within = scipy.special.softmax(np.einsum("bi,cio->bco", x, w2) + b2, axis=2)
    return (scipy.special.softmax(x @ w1 + b1, axis=1)[..., None] * within).reshape(3, 6)[:, :5]


def enlarged(a, up, down=1):
    for axis in (2, 3):
        n = a.shape[axis]
        places = (np.arange(0, n * up, down) - (up - 1) // 2) / up
        a = np.apply_along_axis(lambda v, at: np.interp(at, range(len(v)), v), axis, a, places)
    return a


def patches(a, pad, mode, step):
    padded = np.pad(a[0, 0], pad, mode)
    return np.lib.stride_tricks.sliding_window_view(padded, (3, 3))[::step, ::step].reshape(-1, 9)


def volume_convolution(x, w, mode):
    return scipy.signal.convolve(x.squeeze(), w.squeeze(), mode)


# Ours, the reference, and the shape of each operand.
CASES = {
    "choose": (lambda c: T.choose(WHICH, c), lambda c: np.choose(WHICH, c), (3, 3)),
    "choose from a list": (
        lambda a, b: T.choose(WHICH, [a, b], mode="wrap"),
        lambda a, b: np.choose(WHICH, [a, b], mode="wrap"),
        *[(), (3,)],
    ),
    "fill_diagonal_offset": (
        lambda a, v: extra_ops.fill_diagonal_offset(a, v, -1),
        lambda a, v: np.where(np.eye(5, 3, -1), v, a),
        *[(5, 3), ()],
    ),
    "kron": (slinalg.kron, np.kron, (2, 3), (4, 2)),
    "tensorinv": (nlinalg.tensorinv, np.linalg.tensorinv, (2, 2, 4)),
    "tensorsolve": (
        lambda a, b: nlinalg.tensorsolve(a, b, (0, 2)),
        lambda a, b: np.linalg.tensorsolve(a, b, (0, 2)),
        *[(2, 4, 2), (4,)],
    ),
    "Solve": (
        lambda a, b: slinalg.Solve("upper_triangular")(definite(a), b),
        lambda a, b: scipy.linalg.solve_triangular(definite(a), b),
        *[(3, 3), (3, 2)],
    ),
    "eigvalsh": (
        lambda a, b: slinalg.eigvalsh(a, definite(b), lower=False),
        lambda a, b: scipy.linalg.eigvalsh(a, definite(b), lower=False),
        *[(3, 3), (3, 3)],
    ),
    "qr of a wide matrix": (lambda a: nlinalg.qr(a, "r"), lambda a: np.linalg.qr(a, "r"), (2, 4)),
    "h_softmax": (
        lambda x, *w: T.nnet.h_softmax(x, 3, 5, 2, 3, *w),
        two_levels,
        *[(3, 4), (4, 2), (2,), (2, 4, 3), (2, 3)],
    ),
    "h_softmax of targets": (
        lambda x, *w: T.nnet.h_softmax(x, 3, 5, 2, 3, *w, TARGETS),
        lambda *operands: two_levels(*operands)[range(3), TARGETS],
        *[(3, 4), (4, 2), (2,), (2, 4, 3), (2, 3)],
    ),
    "bilinear_upsampling": (
        lambda x: abstract_conv.bilinear_upsampling(x, 3),
        lambda x: enlarged(x, 3),
        (1, 2, 2, 3),
    ),
    "bilinear_upsampling by a fraction": (
        lambda x: abstract_conv.bilinear_upsampling(x, frac_ratio=(8, 6), use_1D_kernel=False),
        lambda x: enlarged(x, 4, 3),
        (1, 1, 3, 4),
    ),
    "causal_conv1d": (
        lambda x, w: abstract_conv.causal_conv1d(x, w, (1, 1, 3), subsample=2),
        lambda x, w: scipy.signal.convolve(x, w)[..., :7:2],
        *[(1, 1, 7), (1, 1, 3)],
    ),
    "conv3d_grad_wrt_inputs": (
        lambda g, w: abstract_conv.conv3d_grad_wrt_inputs(g, w, (1, 1, 3, 3, 3))[0, 0],
        lambda g, w: volume_convolution(g, np.flip(w), "full"),
        *[(1, 1, 2, 2, 2), (1, 1, 2, 2, 2)],
    ),
    "conv3d_grad_wrt_weights": (
        lambda x, g: abstract_conv.conv3d_grad_wrt_weights(x, g, (1, 1, 2, 2, 2))[0, 0],
        lambda x, g: volume_convolution(np.flip(x), g, "valid"),
        *[(1, 1, 3, 3, 3), (1, 1, 2, 2, 2)],
    ),
    "conv3d2d": (
        lambda x, w: conv3d2d.conv3d(x, w, border_mode=("full", "valid", "valid"))[0, :, 0],
        lambda x, w: volume_convolution(x, w, "full")[:, 1:-1, 1:-1],
        *[(1, 3, 1, 3, 3), (1, 2, 1, 2, 2)],
    ),
    **{
        f"images2neibs, {mode}": (
            lambda x, mode=mode: neighbours.images2neibs(x, (3, 3), (2, 2), mode),
            lambda x, pad=pad, how=how: patches(x, pad, how, 2),
            (1, 1, 5, width),
        )
        for mode, pad, how, width in [
            ("ignore_borders", 0, "constant", 6),
            ("half", 1, "constant", 3),
            ("full", 2, "constant", 3),
            ("wrap_centered", 1, "wrap", 4),
        ]
    },
    "neibs2images": (
        lambda p: neighbours.neibs2images(p, (2, 3), (1, 1, 5, 6), "ignore_borders")[0, 0],
        lambda p: np.pad(p.reshape(2, 2, 2, 3).swapaxes(1, 2).reshape(4, 6), [(0, 1), (0, 0)]),
        (4, 6),
    ),
    "Pool": (
        lambda x: pool.Pool(True, "sum", ndim=1)(x, (2,), (1,)),
        lambda x: x[:, 1:] + x[:, :-1],
        (2, 4),
    ),
    "max_pool_2d_same_size": (
        lambda x: pool.max_pool_2d_same_size(x, (1, 3)),
        lambda x: x * (x == x[:, :3].max(axis=1, keepdims=True)),
        (2, 4),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_value_and_gradient(name):
    ours, reference, *shapes = CASES[name]
    rng = np.random.default_rng(0)
    arrays = [np.array(rng.normal(size=shape)) for shape in shapes]
    inputs = [T.TensorType("float64", [False] * len(shape))() for shape in shapes]
    out, weights = ours(*inputs), rng.normal(size=reference(*arrays).shape)
    value, *slopes = theano.function(inputs, [out, *T.grad((out * weights).sum(), inputs)])(*arrays)
    assert_allclose(value, reference(*arrays), atol=1e-12, strict=True)
    for k, slope in enumerate(slopes):
        want = finite_differences(lambda *a: (reference(*a) * weights).sum(), arrays, k)
        assert_allclose(slope, want, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("order", "CF")
def test_positions_and_coordinates(order):
    flat, dims = np.array([[3, 22], [7, 0]]), (2, 3, 4)
    coordinates = extra_ops.unravel_index(flat, dims, order)
    assert_array_equal([v.eval() for v in coordinates], np.unravel_index(flat, dims, order))
    assert_array_equal(extra_ops.ravel_multi_index(coordinates, dims, order=order).eval(), flat)
    for mode in ("wrap", "clip"):
        arguments = ([1, 5], [-2, 1]), (2, 3), mode, order
        got = extra_ops.ravel_multi_index(*arguments).eval()
        assert_array_equal(got, np.ravel_multi_index(*arguments))


@pytest.mark.parametrize("index", [-1, 6])
def test_a_position_out_of_range_is_an_error(index):
    i = T.lscalar("i")
    for out in [
        extra_ops.unravel_index(i, (2, 3))[0],
        extra_ops.ravel_multi_index((0, i), (2, 6)),
        T.choose(i, np.arange(6)),
    ]:
        with pytest.raises(IndexError, match="out of bounds"):
            out.eval({i: index})


@pytest.mark.parametrize("axis", [None, 0, -1])
def test_unique(axis):
    x = np.array([[3, 1, 3], [0, 1, 0], [3, 1, 3]])
    want = np.unique(x.ravel() if axis is None else x, True, True, True, axis)
    for got, part in zip(extra_ops.Unique(True, True, True, axis)(x), want, strict=True):
        assert_array_equal(got.eval(), part, strict=True)


@pytest.mark.parametrize("count", [-1, 0, 1, 2, 5, 6])
def test_bartlett(count):
    assert_allclose(extra_ops.bartlett(count).eval(), np.bartlett(count), strict=True)


def test_the_fast_sigmoid_is_near_the_real_one():
    x = np.linspace(-9, 9, 181)
    assert_allclose(T.nnet.ultra_fast_sigmoid(x).eval(), scipy.special.expit(x), atol=0.03)
    T.verify_grad(T.nnet.ultra_fast_sigmoid, [np.array([-7, -4, -2, 0.0, 1, 5])], rng=np.random)


@pytest.mark.parametrize("ignore_border", [True, False])
def test_the_shape_of_a_pool_is_told_in_advance(ignore_border):
    for n in range(1, 8):
        x = np.ones((2, n, 7))
        want = pool.Pool(ignore_border)(x, (3, 2), (2, 3)).eval().shape
        assert tuple(pool.Pool.out_shape(x.shape, (3, 2), ignore_border, (2, 3))) == want


def test_a_matrix_that_is_not_definite_can_give_nan():
    assert np.isnan(slinalg.Cholesky(on_error="nan")(-np.eye(2)).eval()).all()
    with pytest.raises(np.linalg.LinAlgError, match="positive definite"):
        slinalg.Cholesky()(-np.eye(2)).eval()


def test_equal_eigenvalues_have_a_gradient():
    a = T.dmatrix("a")
    assert_allclose(T.grad(nlinalg.eigh(a)[0].sum(), a).eval({a: np.eye(2)}), np.eye(2))


def test_a_gradient_that_does_not_exist_is_refused():
    a = T.dmatrix("a")
    for out in [nlinalg.svd(a)[0], nlinalg.qr(a, "complete")[0], T.chi2sf(1.0, a)]:
        with pytest.raises(NotImplementedError, match="gradient"):
            T.grad(out.sum(), a)


def test_patches_must_fit_unless_told_otherwise():
    with pytest.raises(ValueError, match="ignore_borders"):
        neighbours.images2neibs(np.ones((1, 1, 5, 4)), (2, 2)).eval()


def test_a_fixed_number_is_recognised():
    fixed = [T.ones((2, 3)) + 1, T.row().shape[0] * 2, T.constant([4, 2])[1], T.fill(T.col(), 2), 2]
    assert [T.get_scalar_constant_value(v) for v in fixed] == [2] * 5
    for v in [T.scalar(), theano.shared(2.0), T.constant([1, 2]), T.row().shape[1], None]:
        with pytest.raises(T.NotScalarConstantError):
            T.get_scalar_constant_value(v)
