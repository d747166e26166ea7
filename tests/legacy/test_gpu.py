"""A program that asks for a GPU is told no, and its calls to cuDNN run on the CPU."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.signal import convolve, correlate

import minitheano as theano
import minitheano.tensor as T
from minitheano.sandbox import cuda

rng = np.random.default_rng(0)
both = pytest.mark.parametrize("dnn", [cuda.dnn, theano.gpuarray.dnn])


def test_every_way_of_asking_gets_a_no():
    cuda.use("gpu0", force=True)
    theano.gpuarray.use("cuda")
    assert theano.config.device == "cpu"
    assert not (cuda.cuda_available or cuda.cuda_enabled or theano.gpuarray.pygpu_activated)
    assert not (cuda.dnn.dnn_available() or theano.gpuarray.dnn.dnn_available(None))
    assert not theano.gpuarray.dnn.dnn_present()
    assert "CPU" in cuda.dnn.dnn_available.msg


@both
@pytest.mark.parametrize(("mode", "reference"), [("conv", convolve), ("cross", correlate)])
@pytest.mark.parametrize("axes", [2, 3])
def test_dnn_conv(dnn, mode, reference, axes):
    x, w = rng.normal(size=[5] * axes), rng.normal(size=[3] * axes)
    function = dnn.dnn_conv if axes == 2 else dnn.dnn_conv3d
    maps = function(x[None, None], w[None, None], (1,) * axes, (2,) * axes, conv_mode=mode)
    assert_allclose(maps.eval()[0, 0], reference(x, w, "same")[(np.s_[::2],) * axes])


def test_a_mode_that_cudnn_lacks_is_refused():
    with pytest.raises(ValueError, match="conv_mode"):
        cuda.dnn.dnn_conv(T.tensor4(), T.tensor4(), conv_mode="flip")


@both
def test_dnn_pool_moves_by_one_pixel_and_counts_padding_as_told(dnn):
    x = np.array([[[[1.0, 5.0, 3.0]]]])
    for mode, want in [
        ("max", [1, 5, 5, 3]),
        ("average", [0.5, 3, 4, 1.5]),
        ("average_exc_pad", [1, 3, 4, 3]),
    ]:
        assert_allclose(dnn.dnn_pool(x, (1, 2), mode=mode, pad=(0, 1)).eval().ravel(), want)


@pytest.mark.parametrize("mode", ["conv", "cross"])
def test_dcgans_deconvolution_is_the_gradient_of_the_convolution(mode):
    images, filters, maps = (
        theano.shared(rng.normal(size=shape))
        for shape in [(2, 3, 8, 8), (4, 3, 5, 5), (2, 4, 4, 4)]
    )
    cost = (cuda.dnn.dnn_conv(images, filters, (2, 2), (2, 2), mode) * maps).sum()
    g, w = cuda.basic_ops.gpu_contiguous(maps), cuda.basic_ops.gpu_contiguous(filters)
    out = cuda.basic_ops.gpu_alloc_empty(g.shape[0], w.shape[1], g.shape[2] * 2, g.shape[3] * 2)
    desc = cuda.dnn.GpuDnnConvDesc((2, 2), (2, 2), conv_mode=mode)(out.shape, w.shape)
    deconvolved = cuda.dnn.GpuDnnConvGradI()(w, g, out, desc)
    to_images, to_filters = theano.function([], T.grad(cost, [images, filters]))()
    assert_allclose(deconvolved.eval(), to_images)
    assert_allclose(cuda.dnn.GpuDnnConvGradW()(images, g, w, desc).eval(), to_filters)
    assert_allclose(T.grad((deconvolved * images).sum(), filters).eval(), to_filters)
