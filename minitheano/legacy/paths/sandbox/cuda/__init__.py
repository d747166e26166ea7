"""The GPU package of Theano 0.9 and before, which says that there is no GPU."""

from minitheano.legacy.gpu import dnn_available, use
from minitheano.legacy.gpu import in_place as as_cuda_ndarray_variable
from minitheano.legacy.gpu import in_place as gpu_from_host
from minitheano.legacy.gpu import in_place as host_from_gpu

from . import basic_ops, dnn

cuda_available = cuda_enabled = False
