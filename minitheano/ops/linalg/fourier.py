"""`T.fft.rfft` and `irfft`: the Fourier transform of real signals, and its inverse.

Variables cannot be complex. So a complex array is stored as *pairs*: it has a further last axis, of
length 2, for the real and the imaginary part. The first axis numbers the signals of a batch, and
all the other axes are transformed.
"""

import math

import numpy as np

from minitheano.graph.arithmetic import eq, switch
from minitheano.graph.elementwise import cast
from minitheano.graph.op import Gradients
from minitheano.graph.types import Array, Operand
from minitheano.graph.variables import Variable
from minitheano.ops.arguments import check_choice
from minitheano.ops.elementwise.dtypes import as_float
from minitheano.ops.elementwise.functions import sqrt
from minitheano.ops.kernels import KernelOp
from minitheano.ops.shapes.broadcasting import lengths_of
from minitheano.ops.shapes.creation import arange, zeros
from minitheano.ops.shapes.filling import zeros_like
from minitheano.ops.shapes.indexing import set_subtensor
from minitheano.ops.shapes.joining import stack


def fourier_of_pairs(pairs: Array) -> Array:
    spectrum = np.fft.fftn(pairs[..., 0] + 1j * pairs[..., 1], axes=range(1, pairs.ndim - 1))
    return np.stack([spectrum.real, spectrum.imag], axis=-1, dtype=pairs.dtype)


class Fourier(KernelOp):
    """The complex transform X[k] = Σ x[j] exp(-2πi jk / n), on pairs. It is linear in x."""

    name = "fourier"
    kernel = fourier_of_pairs

    def grad(self, g: Variable, out: Variable, pairs: Variable) -> Gradients:
        return _backwards(g)


def _backwards(pairs: Variable) -> Variable:
    """The transposed transform, which has +2πi in place of -2πi.

    It equals the usual one with the real and imaginary parts swapped, both before and after.
    """
    return Fourier()(pairs[..., ::-1])[..., ::-1]


def _checked(inp: Operand, least_ndim: int, norm: str | None) -> Variable:
    x = as_float(inp)
    if x.ndim < least_ndim:
        raise TypeError(f"{x} needs {least_ndim} or more axes, of which the first is the batch.")
    check_choice("norm", norm, (None, "ortho", "no_norm"))
    return x


def _count(signals: Variable) -> Variable:
    """The number of samples in each signal."""
    return cast(math.prod(lengths_of(signals)[1:]), signals.dtype)


def rfft(inp: Operand, norm: str | None = None) -> Variable:
    """The spectrum of each signal. Its last axis stops at frequency n // 2, for n samples.

    The higher frequencies of a real signal only mirror the lower ones. With `norm="ortho"`, the
    result is divided by the square root of the number of samples.

    >>> T.fft.rfft([[3.0, 1.0]]).eval().tolist()
    [[[4.0, 0.0], [2.0, 0.0]]]
    """
    x = _checked(inp, 2, norm)
    spectrum = Fourier()(stack([x, zeros_like(x)], axis=-1))[..., : x.shape[-1] // 2 + 1, :]
    return spectrum / sqrt(_count(x)) if norm == "ortho" else spectrum


def irfft(inp: Operand, norm: str | None = None, is_odd: bool = False) -> Variable:
    """The signals that `rfft` made `inp` from. `is_odd` says if their last axis has odd length.

    By default the result is divided by the number of samples. With `norm="ortho"` it is divided by
    the square root of that number, and with "no_norm" it is not divided.

    >>> T.fft.irfft([[[4.0, 0.0], [2.0, 0.0]]]).eval()
    array([[3., 1.]])
    """
    half = _checked(inp, 3, norm)
    check_choice("is_odd", is_odd, (True, False))
    *others, kept, _ = lengths_of(half)
    n, k = 2 * (kept - 1) + int(is_odd), arange(kept)[:, None]
    # `rfft` left out the mirror image of each frequency, so count each twice. The frequencies 0
    # and n / 2 are their own mirror images, and count once.
    weighted = switch(eq(k, 0) | eq(2 * k, n), half, 2 * half)
    whole = set_subtensor(zeros([*others, n, 2], half.dtype)[..., :kept, :], weighted)
    x = _backwards(whole)[..., 0]
    return x if norm == "no_norm" else x / (sqrt(_count(x)) if norm else _count(x))
