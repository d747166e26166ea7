"""Corners in which programs rely on Theano's results: dtypes, arguments and subscripts."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import minitheano as theano
import minitheano.tensor as T
from minitheano.gradient import grad_scale
from minitheano.tensor.nnet import abstract_conv
from tests.helpers import gradient, run, run_source


@pytest.mark.parametrize(
    ("dtype", "signed"),
    [("uint8", "int16"), ("uint16", "int32"), ("uint32", "int64"), ("uint64", "float64")],
)
def test_a_python_int_beside_unsigned_data_gives_a_signed_result(dtype, signed):
    data = np.array([0, 255], dtype)
    for formula in [
        lambda x: x - 128,
        lambda x: 2 * x - 1,
        lambda x: 1 - x,
        lambda x: x + 1,
        lambda x: -(x**1),
    ]:
        got = run(formula, data)
        assert (got.dtype, got.tolist()) == (signed, [formula(0), formula(255)])
    assert run(lambda x: T.switch(x > 0, x, 1) - x - x, data).tolist() == [1, -255]
    assert run(lambda x: x - T.constant(1), data).tolist() == [-1, 254]


def test_comparisons_and_bits_of_uint64_stay_exact():
    data = np.array([2**63 + 1], "uint64")
    assert run(lambda x: x > 2**63, data).tolist() == [True]
    assert run(lambda x: x & 1, data).tolist() == [1]


@pytest.mark.parametrize(
    ("mask", "want"),
    [
        (lambda w: T.switch(w > 0, 1.0, 0.0), [2, 0]),
        (lambda w: T.switch(w > 0, 1, -1), [2, 3]),
        (lambda w: T.switch(w > 0, 1.0, T.switch(w < 0, 0.5, 0)), [2, -1.5]),
        (lambda w: 1.0 * (w > 0), [2, 0]),
        (lambda w: 2 * (w > 0) - 1, [2, 3]),
        (lambda w: (1 - (w > 0))[::-1], [2, 0]),
    ],
)
def test_a_mask_leaves_float32_alone(mask, want):
    w = theano.shared(np.array([2, -3], "float32"))
    theano.function([], [], updates={w: w * mask(w)})()
    assert w.get_value().tolist() == want


def test_a_mask_may_be_the_new_value_of_float32():
    w = theano.shared(np.array([2, -3], "float32"))
    theano.function([], [], updates={w: T.switch(w > 0, 1.0, 0.0)})()
    assert w.get_value().tolist() == [1, 0]


def test_what_float32_would_round_is_no_mask():
    w, wide = T.fvector(), T.dvector()
    for factor in [T.switch(w > 0, 1.0, 0.1), T.switch(w > 0, wide, 0), (w > 0) * np.float64(1)]:
        assert (w * factor).dtype == "float64"
    assert run(lambda x: T.switch(x > 0, 1.0, 0.0) / 3 * x, np.ones(2))[0] == 1 / 3


@pytest.mark.parametrize(
    ("shape", "subscript", "want"),
    [
        ((3, 1), np.s_[:, None], (3, 1)),
        ((3, 1), np.s_[None, :], (1, 3)),
        ((3, 1, 1), np.s_[1:, None], (2, 1)),
        ((3, 1), np.s_[:, None, :], (3, 1, 1)),
        ((3, 1), np.s_[:, None, ...], (3, 1, 1)),
        ((3, 1), np.s_[[0, 1], None], (2, 1, 1)),
        ((1,), np.s_[None], (1, 1)),
        ((3, 2), np.s_[:, None], (3, 1, 2)),
    ],
)
def test_a_new_axis_drops_the_broadcastable_axes_behind_it(shape, subscript, want):
    data = np.arange(math.prod(shape), dtype=float).reshape(shape)
    assert_array_equal(run(lambda x: x[subscript], data), data[subscript].reshape(want))
    assert gradient(lambda x: x[subscript], data).shape == shape


@pytest.mark.parametrize(
    ("actual", "guessed", "counts", "classes"),
    [
        ([-1, -1, 1, 1], [-1, 1, 1, -1], [[1, 1], [1, 1]], [-1, 1]),
        ([7, 2], [7, 900], [[0, 0, 1], [0, 1, 0], [0, 0, 0]], [2, 7, 900]),
        ([0.5], [0.5], [[1]], [0.5]),
        ([], [], [], []),
    ],
)
def test_a_confusion_matrix_has_the_classes_that_occur(actual, guessed, counts, classes):
    found = run(T.nnet.confusion_matrix, np.array(actual), np.array(guessed))
    assert [part.tolist() for part in found] == [counts, classes]


def test_special_functions_are_right_far_from_the_origin():
    assert run(T.gamma, np.arange(1, 19)).tolist() == [math.factorial(n) for n in range(18)]
    # The reflection formula gives ψ(1/2 - n) = ψ(1/2 + n), and ψ'(1/2 - n) = π² - ψ'(1/2 + n).
    assert_allclose(run(T.psi, np.array(-1999.5)), math.log(2000), rtol=1e-8)
    assert_allclose(run(T.tri_gamma, np.array(-1999.5)), math.pi**2 - 1 / 2000, rtol=1e-8)


@pytest.mark.parametrize("f", [T.erf, T.erfc, T.gamma, T.gammaln, T.psi, T.tri_gamma])
@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_special_functions_keep_their_dtype_in_runnable_source(f, dtype):
    x = T.scalar(dtype=dtype)
    (got,) = run_source(theano.function([x], f(x)), np.array(1.5, dtype))
    assert got.dtype == dtype
    assert_allclose(got, run(f, np.array(1.5)), rtol=2e-3)


def test_scipy_waits_for_a_special_function(python):
    python("-c", "import sys, minitheano.tensor; assert 'scipy' not in sys.modules")


def test_dtype_and_acc_dtype_belong_to_the_sum():
    small = np.array([100, 100, 1, 0], "int8")
    assert run(lambda x: x.mean(dtype="int64"), small) == 50.25
    assert run(lambda x: x.mean(dtype="int8"), small) == (201 - 256) / 4
    assert run(lambda x: x.mean(acc_dtype="int8"), small) == (201 - 256) / 4
    assert run(lambda x: x.mean(dtype="int64"), np.array([1.5, 2.0])) == 1.5
    assert run(lambda x: x.prod(acc_dtype="float64", dtype="float64"), np.full(3, 2**30)) == 2.0**90
    total = run(lambda x: x.sum(acc_dtype="int8"), small)
    assert (total, total.dtype) == (201 - 256, "int64")
    assert T.mean(T.fvector(), op=True).dtype == "float64"
    assert T.fvector().mean(acc_dtype="float64").dtype == "float32"
    with pytest.raises(TypeError, match="cannot hold"):
        T.dvector().sum(acc_dtype="float32")


def test_a_corrected_variance_survives_a_rounded_mean():
    data = np.array([2**24, 2**24 + 2], "float32")
    assert run(lambda x: x.var(corrected=True), data) == 1


def test_integers_in_place_of_floats_keep_a_fractional_mean():
    x, counts = T.dvector(), T.ivector()
    f = theano.function([counts], [x.mean(), x.var()], givens={x: counts}, rebuild_strict=False)
    assert f([1, 2]) == [1.5, 0.25]


@pytest.mark.parametrize("mode", ["clip", "wrap"])
@pytest.mark.parametrize("axis", [None, 0, -1])
def test_take_has_numpys_modes(mode, axis):
    data, indices = np.arange(6.0).reshape(2, 3), np.array([[-7, -1], [1, 9]], "int8")
    got = run(lambda x, i: x.take(i, axis, mode), data, indices)
    assert_array_equal(got, data.take(indices, axis, mode=mode))


@pytest.mark.parametrize(
    "call",
    [
        lambda x: x.take([0], mode="around"),
        lambda x: x.sort(order="name"),
        lambda x: x.var(0, True),
        lambda x: x.flatten(1, outdim=2),
        lambda x: T.signal.pool.pool_2d(x, (3, 3), True, pad=(1, 1), padding=(2, 2)),
        lambda x: T.nlinalg.norm(x, 3),
    ],
)
def test_an_argument_that_cannot_be_honoured_is_refused(call):
    with pytest.raises(ValueError):
        call(T.dmatrix())


def test_stack_takes_its_tensors_by_name():
    assert run(lambda x: T.stack(tensors=[x, x, x], axis=1), np.ones(2)).shape == (2, 3)


def test_is_same_graph_applies_its_givens():
    x, y = T.dscalars("x", "y")
    assert not theano.gof.graph.is_same_graph(x + 1, y + 1)
    assert theano.gof.graph.is_same_graph(x + 1, y + 1, givens={x: y})


def test_the_eighth_argument_of_the_abstract_convolution_is_the_dilation():
    def dilated(images, filters):
        return abstract_conv.conv2d(images, filters, None, None, "valid", (1, 1), True, (2, 2))

    assert run(dilated, np.ones((1, 1, 5, 5)), np.ones((1, 1, 2, 2))).shape == (1, 1, 3, 3)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"filter_flip": False, "subsample": (2, 1), "border_mode": "half"},
        {"num_groups": 2, "filter_dilation": (1, 2)},
    ],
)
def test_an_unshared_convolution_has_filters_for_each_place(options):
    rng = np.random.default_rng(0)
    images, one_set = rng.normal(size=(3, 4, 5, 6)), (6, 4 // options.get("num_groups", 1), 2, 3)
    x, w, bank = T.dtensor4(), T.dtensor4(), T.TensorType("float64", [False] * 6)()
    ordinary = theano.function([x, w], T.nnet.conv2d(x, w, **options))
    places = ordinary(images, np.ones(one_set)).shape[2:]
    filters = rng.normal(size=(6, *places, *one_set[1:]))

    maps = T.nnet.conv2d(x, bank, unshared=True, **options)
    g = T.sin(maps)
    by_hand = [
        abstract_conv.conv2d_grad_wrt_inputs(g, bank, images.shape, unshared=True, **options),
        abstract_conv.conv2d_grad_wrt_weights(x, g, filters.shape, unshared=True, **options),
    ]
    slopes = T.grad(-T.cos(maps).sum(), [x, bank])
    got, *gradients = theano.function([x, bank], [maps, *by_hand, *slopes])(images, filters)
    for i, j in np.ndindex(places):
        assert_allclose(got[..., i, j], ordinary(images, filters[:, i, j])[..., i, j])
    assert_allclose(gradients[0], gradients[2])
    assert_allclose(gradients[1], gradients[3])


def test_grad_scale_takes_a_variable_or_an_array():
    x, strength = T.dvector("x"), theano.shared(-1.0)
    scaled = grad_scale(x, strength)
    looped, _ = theano.map(lambda v: grad_scale(v, strength), x)
    by_array = grad_scale(x, np.array([1.0, 2.0]))
    slopes = [T.grad((y**2).sum(), x) for y in (scaled, looped, by_array)]
    f = theano.function([x], [scaled, *slopes])
    strength.set_value(-2.0)
    assert_array_equal(f([1, 3]), [[1, 3], [-4, -12], [-4, -12], [2, 12]])


def test_givens_reach_a_constant_that_the_user_holds():
    x, p, one = T.fvector("x"), T.constant(2.0), T.constant(1)
    wide_p = T.constant(np.float32(2))
    outputs = [x * p, T.grad((x**wide_p).sum(), x), x.repeat(one), T.tile(x, [one])]
    f = theano.function([x], outputs, givens={p: 3.0, wide_p: 0.0, one: 2})
    assert [v.tolist() for v in f([0, 1])] == [[0, 3], [0, 0], [0, 0, 1, 1], [0, 1, 0, 1]]


def test_givens_reach_a_constant_that_is_an_update():
    w, start = theano.shared(np.float32(0)), T.constant(2.0)
    theano.function([], [], updates={w: start}, givens={start: 3.0})()
    assert w.get_value() == 3


@pytest.mark.parametrize(
    "build",
    [
        T.sum,
        lambda x, c: x.max([c]),
        T.cumsum,
        lambda x, c: T.join(c, x, x),
        lambda x, c: T.nnet.conv2d(x, x, subsample=c),
    ],
)
def test_givens_refuse_a_constant_that_became_part_of_an_op(build):
    x, c = T.dtensor4("x"), T.constant(1)
    with pytest.raises(ValueError, match="cannot replace the constant 1"):
        theano.function([x], build(x, c), givens={c: 2})


def test_givens_for_a_constant_do_not_wrap_beside_narrow_integers():
    x, n, three, hundred = T.bvector("x"), T.lscalar("n"), T.constant(3), T.constant(100)
    total = theano.clone(x + three, {three: hundred})
    assert total.eval({x: [1]}).tolist() == [101]
    for old, new in [(three, 300), (three, T.constant(-300)), (three, n), (hundred, 300)]:
        with pytest.raises(TypeError, match="int8"):
            theano.clone([x + three, total], {old: new})
    wide = T.constant(3, dtype="int64")
    assert theano.function([x, n], x + wide, givens={wide: n})([1], 300).tolist() == [301]
