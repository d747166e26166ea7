"""Theano's `sandbox.cuda.dnn`, on the CPU."""

from minitheano.legacy.cudnn import (
    GpuDnnConv,
    GpuDnnConvDesc,
    GpuDnnConvGradI,
    GpuDnnConvGradW,
    dnn_batch_normalization_test,
    dnn_batch_normalization_train,
    dnn_pool,
)
from minitheano.legacy.cudnn import cuda_dnn_conv as dnn_conv
from minitheano.legacy.cudnn import cuda_dnn_conv as dnn_conv3d
from minitheano.legacy.gpu import dnn_available, gpu_alloc_empty
from minitheano.legacy.gpu import in_place as gpu_contiguous
