"""The signs that NumPy's singular vectors had in Theano's day.

A pair of singular vectors is as good with both signs flipped, so no library promises either. But
recurrent networks start from `np.linalg.svd` of a random matrix, so the signs decide their numbers.
LAPACK 3.10 changed the sign of its plane rotations, and with that the signs for a matrix of up to
25 rows or columns. Larger ones take another route, whose signs have stayed.

All values still come from NumPy. To learn the old signs, this file follows LAPACK's route with the
old rotations: it makes the matrix bidiagonal, and runs Demmel and Kahan's QR iteration on that.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any
Svd: TypeAlias = Callable[..., Any]
Turn: TypeAlias = tuple[float, float]  # a cosine and a sine

LARGEST = 25
EPSILON = 2.0**-53
TOLERANCE = EPSILON ** (7 / 8)  # an entry this small beside its neighbours counts as zero


@np.errstate(all="ignore")
def with_old_signs(svd: Svd, a: Array, result: Any) -> Any:
    """`result`, the (u, s, vh) that `svd` gave for `a`, with its signs changed in place."""
    u, values, vh = result
    if (
        u.ndim == 2
        and u.dtype.kind == "f"
        and 1 < len(values) <= LARGEST
        and 0 < values[0] < np.inf
    ):
        old = _old_left_vectors(svd, np.array(a, float) / values[0])
        for k in np.flatnonzero((old * u[:, : old.shape[1]]).sum(axis=0) < 0):
            u[:, k] *= -1
            vh[k] *= -1
    return result


def _old_left_vectors(svd: Svd, a: Array) -> Array:
    rows, columns = a.shape
    if rows >= columns * 11 // 6:  # a tall or a wide matrix is first reduced to a square one
        q, r = np.linalg.qr(a)
        return q @ _old_left_vectors(svd, r)
    if columns >= rows * 11 // 6:
        return _old_left_vectors(svd, np.linalg.qr(a.T).R.T)
    if rows >= columns:
        u, d, e, _ = _bidiagonal(a)
    else:  # the second diagonal comes out below the main one, and rotations move it above
        _, d, e, u = _bidiagonal(a.T)
        for k in range(len(e)):
            c, s, d[k] = _rotation(d[k], e[k])
            e[k], d[k + 1] = s * d[k + 1], c * d[k + 1]
            _rotate(u, k, c, s)
    _iterate(svd, d, e, u)
    return u[:, np.argsort(-abs(d), kind="stable")]


def _bidiagonal(a: Array) -> tuple[Array, Array, Array, Array]:
    """u, d, e and v with a = u @ b @ v.T, where b has d on its diagonal and e just above."""
    a, (rows, columns) = a.copy(), a.shape
    u, v = np.eye(rows), np.eye(columns)
    for k in range(columns):
        reflection = np.linalg.qr(a[k:, k : k + 1], "complete").Q
        a[k:], u[:, k:] = reflection @ a[k:], u[:, k:] @ reflection
        if k + 1 < columns:
            reflection = np.linalg.qr(a[k, k + 1 :, None], "complete").Q
            a[:, k + 1 :], v[:, k + 1 :] = a[:, k + 1 :] @ reflection, v[:, k + 1 :] @ reflection
    return u[:, :columns], np.diag(a).copy(), np.diag(a, 1).copy(), v


def _rotation(f: float, g: float) -> tuple[float, float, float]:
    """The cosine and sine that turn (f, g) into (r, 0), and r. Its sign is what has changed."""
    if g == 0:
        return 1.0, 0.0, f
    r = g if f == 0 else math.copysign(math.hypot(f, g), f if abs(f) > abs(g) else 1)
    return f / r, g / r, r


def _rotate(u: Array, k: int, c: float, s: float) -> None:
    u[:, k : k + 2] = u[:, k : k + 2] @ [[c, -s], [s, c]]


def _iterate(svd: Svd, d: Array, e: Array, u: Array) -> None:
    """Drive e to zero, from the bottom up, and apply to `u` each rotation of the rows."""
    threshold = TOLERANCE * min(_smallest_values(d, e)) / math.sqrt(len(d))
    end, block, downwards = len(d), range(0), True
    for _ in range(100 * len(d)):
        start = max((k + 1 for k in range(end - 1) if abs(e[k]) <= threshold), default=0)
        if end - start <= 2:
            if end - start == 2:
                pair = slice(start, end)
                turn, d[pair], _ = svd([[d[start], e[start]], [0, d[start + 1]]])
                u[:, pair] = u[:, pair] @ turn
            if (end := start) <= 1:
                return
            continue
        if start >= block.stop or end <= block.start:  # a new block: work from its larger end
            downwards = abs(d[start]) >= abs(d[end - 1])
        step = 1 if downwards else -1
        views = d[start:end][::step], e[start : end - 1][::step], u[:, start:end][:, ::step]
        if _sweep(svd, *views, downwards, len(d)):
            block = range(start, end)


def _smallest_values(d: Array, e: Array) -> list[float]:
    """For each leading block, an estimate of its smallest singular value."""
    estimates = [abs(d[0])]
    for k in range(len(e)):
        last = estimates[-1]
        estimates.append(abs(d[k + 1]) * last / (last + abs(e[k])) if last else 0)
    return estimates


def _sweep(svd: Svd, d: Array, e: Array, u: Array, downwards: bool, size: int) -> bool:
    """One QR step on a block. False if an entry of e was small enough to drop instead."""
    estimates = _smallest_values(d, e)
    for k, bound in [(len(e) - 1, abs(d[-1])), *zip(range(len(e)), estimates, strict=False)]:
        if abs(e[k]) <= TOLERANCE * bound:
            e[k] = 0
            return False
    shift = svd([[d[-2], e[-1]], [0, d[-1]]], compute_uv=False)[1]
    is_tiny = size * TOLERANCE * min(estimates) <= EPSILON * max(*abs(d), *abs(e))
    needs_no_shift = is_tiny or shift**2 < EPSILON * d[0] ** 2  # it would spoil a tiny value
    for k, of_columns, of_rows in _unshifted(d, e) if needs_no_shift else _shifted(d, e, shift):
        _rotate(u, k, *(of_rows if downwards else of_columns))  # upwards, b is seen transposed
    return True


def _shifted(d: Array, e: Array, shift: float) -> Iterator[tuple[int, Turn, Turn]]:
    """Chase a stray entry down the matrix, by rotating two columns and then two rows."""
    f, g = (abs(d[0]) - shift) * (math.copysign(1, d[0]) + shift / d[0]), e[0]
    for k in range(len(e)):
        c, s, r = _rotation(f, g)
        if k:
            e[k - 1] = r
        f, e[k], g, d[k + 1] = c * d[k] + s * e[k], c * e[k] - s * d[k], s * d[k + 1], c * d[k + 1]
        row_c, row_s, d[k] = _rotation(f, g)
        f, d[k + 1] = row_c * e[k] + row_s * d[k + 1], row_c * d[k + 1] - row_s * e[k]
        if k + 1 < len(e):
            g, e[k + 1] = row_s * e[k + 1], row_c * e[k + 1]
        yield k, (c, s), (row_c, row_s)
    e[-1] = f


def _unshifted(d: Array, e: Array) -> Iterator[tuple[int, Turn, Turn]]:
    """The same with a shift of 0, arranged so that nothing is ever subtracted."""
    c, row_c, row_s = 1.0, 1.0, 0.0
    for k in range(len(e)):
        c, s, r = _rotation(d[k] * c, e[k])
        if k:
            e[k - 1] = row_s * r
        row_c, row_s, d[k] = _rotation(row_c * r, d[k + 1] * s)
        yield k, (c, s), (row_c, row_s)
    d[-1], e[-1] = d[-1] * c * row_c, d[-1] * c * row_s
