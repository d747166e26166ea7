"""Theano's `gpuarray.dnn`, on the CPU."""

from minitheano.legacy.cudnn import (
    GpuDnnConv,
    GpuDnnConvDesc,
    GpuDnnConvGradI,
    GpuDnnConvGradW,
    dnn_batch_normalization_test,
    dnn_batch_normalization_train,
    dnn_conv,
    dnn_conv3d,
    dnn_pool,
)
from minitheano.legacy.gpu import dnn_available, dnn_present
