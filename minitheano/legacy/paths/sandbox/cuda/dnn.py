"""Theano's `sandbox.cuda.dnn`, on the CPU."""

from minitheano.legacy.gpu import (
    GpuDnnConv,
    GpuDnnConvDesc,
    GpuDnnConvGradI,
    GpuDnnConvGradW,
    dnn_available,
    dnn_batch_normalization_test,
    dnn_batch_normalization_train,
    dnn_pool,
    gpu_alloc_empty,
)
from minitheano.legacy.gpu import cuda_dnn_conv as dnn_conv
from minitheano.legacy.gpu import cuda_dnn_conv as dnn_conv3d
from minitheano.legacy.gpu import in_place as gpu_contiguous
