"""Theano's `tensor.fft`."""

from typing import TYPE_CHECKING

from minitheano.errors import missing_names
from minitheano.ops.linalg.fourier import irfft, rfft

if not TYPE_CHECKING:
    __getattr__ = missing_names(globals())
