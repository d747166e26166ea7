"""Theano's `gpuarray.dnn`, on the CPU."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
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

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
