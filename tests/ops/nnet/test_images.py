"""Convolution and pooling, beyond the small cases that `test_every_op.py` draws."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import minitheano as theano
import minitheano.tensor as T
from minitheano.tensor.signal.downsample import max_pool_2d
from minitheano.tensor.signal.pool import pool_2d, pool_3d
from tests.helpers import gradient, run
from tests.ops.cases.images import direct_conv2d, direct_pool


def random(*shape):
    return np.random.default_rng(shape).normal(size=shape)


def test_a_batch_that_takes_several_products_gives_what_its_images_give_alone():
    x, w = T.dtensor4("x"), T.dtensor4("w")
    y = pool_2d(T.nnet.conv2d(x, w, border_mode="half"), (3, 3), stride=(2, 2))
    f = theano.function([x, w], [y, *T.grad((y**2).sum(), [x, w])])
    images, filters = random(37, 3, 20, 21), random(8, 3, 5, 5)
    pooled, by_images, by_filters = zip(*(f(image[None], filters) for image in images), strict=True)
    want = np.concatenate(pooled), np.concatenate(by_images), sum(by_filters)
    for got, expected in zip(f(images, filters), want, strict=True):
        assert_allclose(got, expected, atol=1e-9)


def test_the_windows_of_a_whole_batch_are_never_in_memory_at_once():
    x, w = T.dtensor4("x"), T.dtensor4("w")
    f = theano.function([x, w], T.grad(T.nnet.conv2d(x, w).sum(), [x, w]))
    images, filters = random(400, 4, 24, 24), random(4, 4, 7, 7)  # the windows are 27 times larger
    tracemalloc.start()
    f(images, filters)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * images.nbytes


def test_the_older_and_the_plainer_interfaces():
    x, w = random(2, 1, 5, 6), random(3, 1, 2, 3)
    want = direct_conv2d(x, w, "full", (1, 1), True, (1, 1), 1)
    options = {"image_shape": x.shape, "filter_shape": w.shape, "border_mode": "full"}
    assert_allclose(T.nnet.conv.conv2d(x, w, unroll_batch=2, **options).eval(), want)
    assert_allclose(T.nnet.conv2d(input=x, filters=w, **options).eval(), want)
    assert_allclose(T.signal.conv.conv2d(x[:, 0], w[:, 0], border_mode="full").eval(), want)
    assert_allclose(T.signal.conv.conv2d(x[1, 0], w[2, 0], border_mode="full").eval(), want[1, 2])
    assert (
        T.nnet.abstract_conv.get_conv_output_shape(x.shape, w.shape, "full", (1, 1)) == want.shape
    )


def test_a_separable_convolution_is_one_with_filters_that_factor():
    x, each, mix = random(2, 3, 5, 5), random(3, 1, 2, 3), random(4, 3, 1, 1)
    got = T.nnet.separable_conv2d(x, each, mix, 3, border_mode="half").eval()
    assert_allclose(got, direct_conv2d(x, mix * each[:, 0], "half", (1, 1), True, (1, 1), 1))


def test_volumes():
    x, w = random(2, 2, 4, 4, 6), random(3, 2, 2, 2, 3)
    windows = np.lib.stride_tricks.sliding_window_view(x, w.shape[2:], (2, 3, 4))
    want = np.einsum("bcxyzijk,fcijk->bfxyz", windows, w)
    assert_allclose(T.nnet.conv3d(x, w, filter_flip=False).eval(), want)
    want = x.reshape(2, 2, 2, 2, 2, 2, 2, 3).max((3, 5, 7))
    assert_array_equal(pool_3d(x, (2, 2, 3)).eval(), want)


def test_conv2d_transpose_is_the_transpose():
    x, w, y = random(2, 3, 7, 7), random(4, 3, 3, 3), random(2, 4, 3, 3)
    back = T.nnet.conv2d_transpose(y, w, (None, 3, 7, 7), input_dilation=(2, 2)).eval()
    assert_allclose((back * x).sum(), (T.nnet.conv2d(x, w, subsample=(2, 2)).eval() * y).sum())


def test_an_empty_batch():
    x, w = T.dtensor4("x"), T.dtensor4("w")
    y = pool_2d(T.nnet.conv2d(x, w), (2, 2))
    f = theano.function([x, w], [y, *T.grad(y.sum(), [x, w])])
    pooled, by_images, by_filters = f(np.zeros((0, 2, 5, 5)), random(3, 2, 2, 2))
    assert (pooled.shape, by_images.shape) == ((0, 3, 2, 2), (0, 2, 5, 5))
    assert_array_equal(by_filters, np.zeros((3, 2, 2, 2)))


def test_pooling_keeps_the_border_unless_told_not_to():
    x = -np.arange(1, 16).reshape(3, 5)
    assert max_pool_2d(x, ds=(2, 2)).eval().tolist() == [[-1, -3, -5], [-11, -13, -15]]
    assert pool_2d(x, (2, 2), ignore_border=True).eval().tolist() == [[-1, -3]]
    assert pool_2d(x, (4, 2), ignore_border=True).eval().shape == (0, 2)


def test_padding_counts_only_in_the_average_that_includes_it():
    x, layout = -np.abs(random(4, 5)), ((3, 2), (2, 1), (1, 1), True)
    modes = {"max": np.max, "sum": np.sum, "average_exc_pad": np.mean}
    for mode, combine in {**modes, "average_inc_pad": lambda window: window.sum() / 6}.items():
        got = pool_2d(x, (3, 2), True, (2, 1), (1, 1), mode).eval()
        assert_allclose(got, direct_pool(combine, *layout, x))


@pytest.mark.parametrize("mode", ["max", "sum", "average_inc_pad", "average_exc_pad"])
@pytest.mark.parametrize(("ignore_border", "pad"), [(False, 0), (True, 0), (True, 1)])
def test_the_window_may_be_symbolic(mode, ignore_border, pad):
    x, size, stride = T.dtensor3("x"), T.ivector("size"), T.iscalar("stride")

    def results(ws, step):
        y = pool_2d(x, ws, ignore_border, (step, 2), pad, mode)
        return [y, T.grad((y**2).sum(), x)]

    f, image = theano.function([x, size, stride], results(size, stride)), random(2, 5, 6)
    for window in [((2, 3), 1), ((3, 2), 4), ((5, 7), 2)]:
        want = theano.function([x], results(*window))(image)
        for got, expected in zip(f(image, *window), want, strict=True):
            assert got.shape == expected.shape
            assert_allclose(got, expected)


def test_tied_maxima_share_the_gradient():
    x = np.array([[0.0, 0, 5, 1], [0, 0, 2, 5]])
    assert gradient(lambda v: pool_2d(v, (2, 2)), x).tolist() == [
        [0.25, 0.25, 0.5, 0],
        [0.25, 0.25, 0, 0.5],
    ]


def test_an_infinite_gradient_reaches_only_the_maximum():
    x = np.array([[-1.0, 0], [-2, -3]])
    assert gradient(lambda v: T.sqrt(pool_2d(v, (2, 2))), x).tolist() == [[0, np.inf], [0, 0]]


@pytest.mark.parametrize(
    ("build", "error", "message"),
    [
        (lambda x: T.nnet.conv2d(x[0], x), TypeError, "4-d"),
        (lambda x: T.nnet.conv2d(x, x, border_mode="same"), ValueError, "'half' keeps"),
        (lambda x: T.nnet.conv2d(x, x, subsample=(0, 1)), ValueError, "subsample"),
        (lambda x: T.nnet.conv2d(x, x[:, 1:]), ValueError, "axis 1"),
        (lambda x: T.nnet.conv2d(x, x, num_groups=2), ValueError, "2 groups"),
        (lambda x: T.nnet.conv2d(x[:, :, 1:], x).shape, ValueError, "smaller filters"),
        (lambda x: T.nnet.conv2d_transpose(x, x, (2, 3, 9, 9)), ValueError, "feature maps"),
        (lambda x: pool_2d(x), ValueError, "ws or ds"),
        (lambda x: pool_2d(x, (2.5, 2)), TypeError, "integers"),
        (lambda x: pool_2d(x, (2, 2), mode="mean"), ValueError, "average_exc_pad"),
        (lambda x: pool_2d(x, (2, 2), pad=(1, 1)), NotImplementedError, "ignore_border"),
    ],
)
def test_bad_arguments_are_refused(build, error, message):
    with pytest.raises(error, match=message):
        run(build, random(2, 3, 4, 4))
