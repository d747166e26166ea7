"""Read and write the diagonals and the triangles of a matrix.

There is no op here. Each function is built from indexing or `switch`, and gets its gradient from
those. Diagonal 0 is the main one, diagonal 1 lies just above it, and diagonal -1 just below.
"""

from functools import reduce

from minitheano.graph.arithmetic import maximum, switch
from minitheano.graph.elementwise import cast
from minitheano.graph.shapes import dimshuffle, fill
from minitheano.graph.types import Operand
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.arguments import other_axes, with_ndim
from minitheano.ops.elementwise.logic import minimum
from minitheano.ops.leaves.constants import known_axis
from minitheano.ops.shapes.broadcasting import Length, lengths_of, patternbroadcast
from minitheano.ops.shapes.creation import arange, tri, zeros
from minitheano.ops.shapes.indexing import set_subtensor
from minitheano.ops.shapes.lengths import widened


def diagonal(a: Operand, offset: Operand = 0, axis1: int = 0, axis2: int = 1) -> Variable:
    """The entries (k, k + offset) for k = 0, 1, ..., where `axis1` and `axis2` form the matrix.

    Those two axes are removed, and the diagonal becomes the last axis of the result.

    >>> T.diagonal([[1, 2], [3, 4]]).eval().tolist()
    [1, 4]
    """
    a = as_variable(a)
    pair = [known_axis(axis, a.ndim, a) for axis in (axis1, axis2)]
    return _diagonal(dimshuffle(a, other_axes(a, pair) + pair), offset)


def _diagonal(a: Variable, offset: Operand) -> Variable:
    """A diagonal of the last two axes, written as `a[...]` so that `set_subtensor` accepts it."""
    (rows, columns), offset = lengths_of(a)[-2:], widened(offset)
    steps = arange(maximum(-offset, 0), minimum(rows, columns - offset))
    return a[..., steps, steps + offset]


def diag(v: Operand, k: Operand = 0) -> Variable:
    """For a matrix, its `k`th diagonal. For a vector, a square matrix with that `k`th diagonal.

    >>> T.diag([1, 2]).eval().tolist()
    [[1, 0], [0, 2]]
    """
    v = as_variable(v)
    if v.ndim != 1:
        return diagonal(v, k)
    side = v.shape[0] + abs(widened(k))
    return set_subtensor(_diagonal(zeros([side, side], v.dtype), k), v)


def fill_diagonal(a: Operand, val: Operand) -> Variable:
    """A copy of `a` with `val` on its diagonal. With three or more axes, all must be equally long.

    >>> T.fill_diagonal([[1, 2], [3, 4]], 0).eval().tolist()
    [[0, 2], [3, 0]]
    """
    a = as_variable(a)
    if a.ndim <= 2:
        return set_subtensor(_diagonal(with_ndim(a, 2, "A matrix is needed"), 0), val)
    steps = reduce(fill, map(arange, lengths_of(a)))  # fill checks that the lengths agree
    return set_subtensor(a[(steps,) * a.ndim], val)


def fill_diagonal_offset(a: Operand, val: Operand, offset: Operand) -> Variable:
    """The matrix `a`, with the scalar `val` at each (k, k + offset).

    >>> T.extra_ops.fill_diagonal_offset(np.zeros((2, 3)), 7, 1).eval().tolist()
    [[0.0, 7.0, 0.0], [0.0, 0.0, 7.0]]
    """
    a, val = as_variable(a), as_variable(val)
    if (a.ndim, val.ndim) != (2, 0):
        raise TypeError(f"A matrix and a scalar are needed, but got {a.type} and {val.type}.")
    return set_subtensor(_diagonal(a, offset), val)


def trace(X: Operand) -> Variable:
    """The sum of a matrix's diagonal.

    >>> T.nlinalg.trace([[1, 2], [3, 4]]).eval().item()
    5
    """
    return diagonal(with_ndim(X, 2, "A matrix is needed")).sum()


def tril(m: Operand, k: Operand = 0) -> Variable:
    """`m` with zeros above its `k`th diagonal.

    >>> T.tril([[1, 2], [3, 4]]).eval().tolist()
    [[1, 0], [3, 4]]
    """
    m = as_variable(m)
    return switch(_at_or_below(m, k), m, cast(0, m.dtype))


def triu(m: Operand, k: Operand = 0) -> Variable:
    """`m` with zeros below its `k`th diagonal.

    >>> T.triu([[1, 2], [3, 4]]).eval().tolist()
    [[1, 2], [0, 4]]
    """
    m = as_variable(m)
    return switch(_at_or_below(m, widened(k) - 1), cast(0, m.dtype), m)


def _at_or_below(m: Variable, k: Operand) -> Variable:
    """A boolean matrix that is True on and below the `k`th diagonal of `m`.

    As in NumPy, a vector stands for the square matrix that has the vector in every row.
    """
    if m.ndim == 0:
        raise TypeError(f"A triangle needs a matrix, but {m} is a scalar.")
    sides = [max(m.ndim - 2, 0), m.ndim - 1]
    rows, columns = (Length(axis)(m) for axis in sides)
    return patternbroadcast(
        tri(rows, columns, k, "bool"), [m.broadcastable[axis] for axis in sides]
    )


def mirrored(a: Variable) -> Variable:
    """The symmetric matrix that has the lower triangle of `a`."""
    return tril(a) + tril(a, -1).T
