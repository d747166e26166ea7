"""Theano's `gpuarray.basic_ops`, on the CPU."""

from minitheano.legacy.gpu import GpuAllocEmpty, infer_context_name
from minitheano.legacy.gpu import in_place as as_gpuarray_variable
from minitheano.legacy.gpu import in_place as gpu_contiguous
from minitheano.legacy.gpu import in_place as host_from_gpu
from minitheano.legacy.gpu import transfer_op as GpuFromHost
from minitheano.legacy.gpu import transfer_op as HostFromGpu
