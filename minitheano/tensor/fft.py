"""Theano's `tensor.fft`."""

from minitheano.ops.linalg.fourier import irfft, rfft
