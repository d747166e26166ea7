"""Theano's `sandbox.cuda.dnn`, on the CPU."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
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

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
