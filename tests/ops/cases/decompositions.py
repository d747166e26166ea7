"""Decompositions, Fourier transforms, the tails of distributions, and ops that find positions."""

import numpy as np
import scipy.linalg
import scipy.special
import scipy.stats
from hypothesis import strategies as st

import minitheano.tensor as T
from tests.ops.cases import Case, floats, shapes
from tests.ops.cases.further import on_a_matrix, on_entries


@st.composite
def well_apart(draw, ours, reference, is_square=False):
    """A matrix whose eigenvalues and singular values are real, and far from 0 and each other."""
    m, n = draw(shapes(2, 2))
    shape = m, m if is_square else n
    noise = draw(floats(shape, 0.1, 0.3))
    return Case(
        ours,
        reference,
        [noise + np.eye(*shape, dtype=noise.dtype) * np.float32([1, 2.5, 4][: shape[1]])],
    )


def factors(ours, reference, is_square=False):
    """Each result alone, and all together. Squaring hides the signs, which are arbitrary."""

    def some(chosen):
        return well_apart(
            lambda v: T.concatenate([(part**2).flatten() for part in ours(v)[chosen]]),
            lambda a: np.concatenate([(part**2).flatten() for part in reference(a)[chosen]]),
            is_square,
        )

    return st.sampled_from([np.s_[:], np.s_[:1], np.s_[1:2], np.s_[-1:]]).flatmap(some)


def as_pairs(z):
    return np.stack([z.real, z.imag], axis=-1)


def later_axes(a):
    return range(1, a.ndim)


@st.composite
def transforming(draw):
    norm = draw(st.sampled_from([None, "ortho"]))
    return Case(
        lambda v: T.fft.rfft(v, norm),
        lambda a: as_pairs(np.fft.rfftn(a, axes=later_axes(a), norm=norm)),
        [draw(shapes(2, 3).flatmap(floats))],
    )


@st.composite
def transforming_back(draw):
    norm, is_odd = draw(st.sampled_from([None, "ortho", "no_norm"])), draw(st.booleans())

    def reference(a):
        z = a[..., 0] + 1j * a[..., 1]
        lengths = [*z.shape[1:-1], 4 + is_odd]
        return np.fft.irfftn(z, lengths, later_axes(z), "forward" if norm == "no_norm" else norm)

    x = draw(floats((*draw(shapes(1, 2)), 3, 2)))
    return Case(lambda v: T.fft.irfft(v, norm, is_odd), reference, [x])


def patches_of(a):
    return np.lib.stride_tricks.sliding_window_view(a, (2, 2), (2, 3)).reshape(-1, 4)


CASES = {
    "eig": factors(T.nlinalg.eig, np.linalg.eig, is_square=True),
    "eigh": factors(T.nlinalg.eigh, np.linalg.eigh, is_square=True)
    | factors(T.nlinalg.Eigh("U"), lambda a: np.linalg.eigh(a, "U"), is_square=True),
    "svd": factors(lambda v: T.nlinalg.svd(v, 0), lambda a: np.linalg.svd(a, False))
    | well_apart(lambda v: T.nlinalg.svd(v, 1, 0), scipy.linalg.svdvals),
    "qr": factors(T.nlinalg.qr, np.linalg.qr),
    "pinv": well_apart(T.nlinalg.pinv, np.linalg.pinv),
    "expm": well_apart(lambda v: T.slinalg.expm(v / 4), lambda a: scipy.linalg.expm(a / 4), True),
    "cholesky_or_nan": on_a_matrix(T.slinalg.Cholesky(False, "nan"), scipy.linalg.cholesky),
    "fourier": transforming() | transforming_back(),
    "erfinv": on_entries(T.erfinv, scipy.special.erfinv, (-0.8, 0.8)),
    "erfcinv": on_entries(T.erfcinv, scipy.special.erfcinv, (0.2, 1.8)),
    "erfcx": on_entries(T.erfcx, lambda a: np.exp(a * a) * scipy.special.erfc(a), (-0.5, 2)),
    "chi2sf": on_entries(lambda v: T.chi2sf(v, 3), lambda a: scipy.stats.chi2.sf(a, 3), (0.5, 4)),
    "occurrences": on_entries(T.extra_ops.Unique(), np.unique, (-2, 2)),
    "patch_places": floats((1, 2, 3, 3)).map(
        lambda x: Case(lambda v: T.nnet.neighbours.images2neibs(v, (2, 2), (1, 1)), patches_of, [x])
    ),
}
