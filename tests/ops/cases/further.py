"""Running totals, sorting, repeating, linear algebra, special functions and random draws."""

import math

import numpy as np
from hypothesis import strategies as st

import minitheano
import minitheano.tensor as T
from minitheano.ops.elementwise.arithmetic import root
from minitheano.ops.random.from_uniform import PickDistinct
from minitheano.ops.random.streams_mrg import MRG_RandomStreams
from minitheano.ops.reductions.running import Recurrence
from tests.ops.cases import Case, floats, shapes


@st.composite
def on_entries(draw, ours, reference, *ranges):
    shape = draw(shapes())
    return Case(ours, reference, [draw(floats(shape, low, high)) for low, high in ranges])


@st.composite
def on_an_axis(draw, ours, reference, *arguments):
    x = draw(shapes(1).flatmap(floats))
    axis = draw(st.none() | st.integers(-x.ndim, x.ndim - 1))
    values = [draw(argument) for argument in arguments]
    return Case(lambda v: ours(v, *values, axis), lambda a: reference(a, *values, axis), [x])


@st.composite
def repeating_unevenly(draw):
    x = draw(shapes(1).flatmap(floats))
    counts = draw(st.lists(st.integers(0, 2), min_size=len(x), max_size=len(x)))
    return Case(lambda v: v.repeat(counts, 0), lambda a: a.repeat(counts, 0), [x])


@st.composite
def recurring(draw):
    def reference(a, b):
        terms = [[a[j + 1 : k + 1].prod(0) * b[j] for j in range(k + 1)] for k in range(len(b))]
        return np.array([sum(row) for row in terms])

    shape = draw(shapes(1, 2))
    a, b = draw(floats(shape)), draw(floats(shape))
    return Case(Recurrence(0), reference, [a, b.astype(a.dtype)])


@st.composite
def on_a_matrix(draw, ours, reference, right_side=False):
    """A diagonal that dominates keeps the matrix far from singular, and positive definite."""
    n = draw(st.integers(1, 3))
    arrays = [draw(floats((n, n), -1, 1)) + 4 * np.eye(n, dtype="float32")]
    if right_side:
        arrays.append(draw(floats((n, *draw(shapes(0, 1))))))
    return Case(ours, reference, arrays)


def digamma(x):
    """The series ψ(x) = log(x + N) - 1 / (2 (x + N)) - Σ 1 / (x + k), to within 1 / N²."""
    count = 2000
    return np.log(x + count) - 0.5 / (x + count) - (1 / np.add.outer(x, np.arange(count))).sum(-1)


@st.composite
def drawing_from_streams(draw):
    """One stream from the seed 3, by the recurrence itself in Python's integers."""
    x, y, m1, m2 = [3] * 3, [3] * 3, 2**31 - 1, 2**31 - 21069
    for _ in range(6):
        x.append((2**22 * x[-2] + 129 * x[-3]) % m1)
        y.append((2**15 * y[-1] + 32769 * y[-3]) % m2)
    unit = (np.subtract(x, y)[3:] % m1 / 2**31).reshape(2, 3)

    def ours(low, high):
        values = MRG_RandomStreams(3).uniform((2, 3), low, high, nstreams=1)
        values.rstate.default_update = None
        return values

    ends = [draw(floats((3,), -2, 0)), draw(floats((2, 1), 1, 2))]
    return Case(ours, lambda low, high: low + (high - low) * unit, ends)


@st.composite
def picking(draw):
    def reference(chances, darts):
        picked = []
        for row, own_darts in zip(chances.tolist(), darts.T, strict=True):
            for dart in own_darts:
                picked.append(np.searchsorted(np.cumsum(row) / sum(row), dart))
                row[picked[-1]] = 0
        return np.reshape(picked, darts.T.shape)

    def ours(weights, darts):
        return PickDistinct()(weights / weights.sum(axis=1, keepdims=True), darts)

    return Case(ours, reference, [draw(floats((2, 4), 0.1, 1)), draw(floats((3, 2), 0, 1))])


@st.composite
def drawing(draw):
    """The first variable of a stream, frozen: its seed is the stream's first randint(2 ** 30)."""
    distribution = draw(st.sampled_from(["uniform", "normal", "choice"]))

    def ours(*parameters):
        values = getattr(T.shared_randomstreams.RandomStreams(3), distribution)((2, 3), *parameters)
        values.rng.default_update = None
        return values

    def reference(*parameters):
        rng = np.random.RandomState(np.random.RandomState(3).randint(2**30))
        return getattr(rng, distribution)(*parameters, size=(2, 3))

    first, second = draw(floats((3,), -2, 0)), draw(floats((2, 1), 1, 2))
    return Case(ours, reference, [first] if distribution == "choice" else [first, second])


def unchanged(ours, slope=None):
    slope_of = slope and (lambda a: slope * a)
    return shapes().flatmap(floats).map(lambda x: Case(ours, lambda a: a, [x], slope_of))


KNOTS = np.linspace(-1, 1, 4)
CASES = {
    "cumsum": on_an_axis(T.cumsum, np.cumsum),
    "cumprod": on_an_axis(T.cumprod, np.cumprod),
    "recurrence": recurring(),
    "argsort": on_an_axis(T.sort, np.sort) | on_an_axis(T.argsort, np.argsort),
    "nonzero": shapes(1)
    .flatmap(floats)
    .map(lambda x: Case(lambda v: v[(v > 0).nonzero()], lambda a: a[a > 0], [x])),
    "searchsorted": on_entries(
        lambda v: T.extra_ops.searchsorted(KNOTS, v), KNOTS.searchsorted, (-2, 2)
    ),
    "repeat": on_an_axis(T.repeat, np.repeat, st.sampled_from([0, 2, 3])) | repeating_unevenly(),
    "roll": on_an_axis(T.roll, np.roll, st.integers(-4, 4)),
    "matrix_inverse": on_a_matrix(T.nlinalg.matrix_inverse, np.linalg.inv),
    "det": on_a_matrix(lambda v: T.nlinalg.det(v / 4), lambda a: np.linalg.det(a / 4)),
    "cofactors": on_a_matrix(
        lambda v: T.grad(T.nlinalg.det(v / 4), v),
        lambda a: np.linalg.det(a / 4) * np.linalg.inv(a).T,
    ),
    "slogdet": on_a_matrix(lambda v: T.nlinalg.slogdet(-v)[1], lambda a: np.linalg.slogdet(-a)[1]),
    "solve": on_a_matrix(T.slinalg.solve, np.linalg.solve, right_side=True),
    "cholesky": on_a_matrix(T.slinalg.cholesky, np.linalg.cholesky),
    "root": on_entries(root, lambda a, b: a ** (1 / b), (0.5, 2), (1, 3)),
    "xlogx": on_entries(T.xlogx.xlogx, lambda a: a * np.log(a), (0.2, 2)),
    "xlogy0": on_entries(T.xlogx.xlogy0, lambda a, b: a * np.log(b), (-2, 2), (0.2, 2)),
    "gammaln": on_entries(T.gammaln, np.vectorize(math.lgamma), (0.5, 4)),
    "gamma": on_entries(T.gamma, np.vectorize(math.gamma), (0.5, 3))
    | on_entries(T.gamma, np.vectorize(math.gamma), (-0.7, -0.3)),
    "polygamma": on_entries(T.psi, digamma, (0.5, 4)) | on_entries(T.psi, digamma, (-1.7, -1.3)),
    "draw": drawing(),
    "mrg_uniform": drawing_from_streams(),
    "pick_distinct": picking(),
    "print": unchanged(minitheano.printing.Print("x")),
    "grad_clip": unchanged(lambda v: minitheano.gradient.grad_clip(v, -99, 99)),
    "grad_scale": unchanged(lambda v: minitheano.gradient.grad_scale(v, -2), slope=-2),
}
