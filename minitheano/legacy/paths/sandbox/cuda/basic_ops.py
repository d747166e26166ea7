"""Theano's `sandbox.cuda.basic_ops`, on the CPU."""

from minitheano.legacy.gpu import GpuAllocEmpty, gpu_alloc_empty
from minitheano.legacy.gpu import in_place as as_cuda_ndarray_variable
from minitheano.legacy.gpu import in_place as gpu_contiguous
from minitheano.legacy.gpu import in_place as gpu_from_host
from minitheano.legacy.gpu import in_place as host_from_gpu
from minitheano.legacy.gpu import transfer_op as GpuFromHost
from minitheano.legacy.gpu import transfer_op as HostFromGpu
