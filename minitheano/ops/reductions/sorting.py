"""Sort, search and count: `sort`, `nonzero`, `searchsorted`, `bincount` and their relatives.

The ops here only find positions, which are integers and so have no gradient. A function that
returns values, such as `sort`, indexes its operand by those positions, and gets the gradient of
indexing.
"""

from typing import Any

import numpy as np

from minitheano.graph.arithmetic import maximum, switch
from minitheano.graph.extents import axes_of
from minitheano.graph.node import Apply
from minitheano.graph.op import Layout, Op, Refer
from minitheano.graph.types import Array, Operand
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.arguments import on_one_axis, with_ndim
from minitheano.ops.elementwise.identities import as_labels
from minitheano.ops.kernels import with_parameters
from minitheano.ops.shapes.broadcasting import lengths_of, patternbroadcast
from minitheano.ops.shapes.creation import arange, zeros
from minitheano.ops.shapes.indexing import inc_subtensor, set_subtensor, take
from minitheano.ops.shapes.joining import concatenate
from minitheano.ops.shapes.lengths import widened
from minitheano.ops.shapes.reshaping import shape_padright
from minitheano.ops.traits import Traits


@with_parameters
class Argsort(Op, Traits):
    """The positions that would sort the operand along `axis`."""

    axis: int

    name = "argsort"
    never_fails = True

    def infer(self, x: Variable) -> Layout:
        return Layout("int64", axes_of(x))

    def compute(self, x: Array) -> Array:
        return np.int64(x.argsort(self.axis, kind="stable"))

    def code(self, node: Apply, refer: Refer, x: str) -> str:
        return f"np.int64({x}.argsort({self.axis}, kind='stable'))"


def argsort(
    a: Operand, axis: int | None = -1, kind: str = "quicksort", order: None = None
) -> Variable:
    """The positions that sort `a`. Equal entries keep their order, whatever the `kind`.

    >>> T.argsort([30, 10, 20]).eval()
    array([1, 2, 0])
    """
    if order is not None:
        raise ValueError("order names the fields of a record array, and a tensor has none.")
    a, axis = on_one_axis(a, axis)
    return Argsort(axis)(a)


def sort(
    a: Operand, axis: int | None = -1, kind: str = "quicksort", order: None = None
) -> Variable:
    """`a` in increasing order along `axis`. The gradient goes back to where each entry was.

    >>> T.sort([3.0, 1.0, 2.0]).eval()
    array([1., 2., 3.])
    """
    a, axis = on_one_axis(a, axis)
    return patternbroadcast(
        take_along_axis(a, argsort(a, axis, kind, order), axis), a.broadcastable
    )


def take_along_axis(x: Variable, positions: Variable, axis: int) -> Variable:
    """As in NumPy. For a matrix and axis 1, entry (i, j) of the result is x[i, positions[i, j]]."""
    index = [shape_padright(arange(n), x.ndim - 1 - k) for k, n in enumerate(lengths_of(x))]
    index[axis] = positions
    return x[tuple(index)]


class Nonzero(Op, Traits):
    """The coordinates of the entries that are not zero: a row per axis, and a column per entry."""

    name = "nonzero"

    def infer(self, x: Variable) -> Layout:
        if x.ndim == 0:
            raise ValueError(f"nonzero needs at least one axis, but {x} is a scalar.")
        return Layout("int64", (x.ndim, None))

    def compute(self, x: Array) -> Array:
        return np.array(x.nonzero(), np.int64)

    def code(self, node: Apply, refer: Refer, x: str) -> str:
        return f"np.array({x}.nonzero(), np.int64)"


def nonzero(a: Operand, return_matrix: bool = False) -> Any:
    """Where `a` is not zero: one vector of positions for each axis.

    >>> [positions.eval().tolist() for positions in T.nonzero([[0, 5], [6, 0]])]
    [[0, 1], [1, 0]]
    """
    positions = Nonzero()(a)
    return positions if return_matrix else tuple(positions)


def flatnonzero(a: Operand) -> Variable:
    """The positions at which the flattened `a` is not zero.

    >>> T.flatnonzero([0, 5, 6]).eval()
    array([1, 2])
    """
    return nonzero(as_variable(a).flatten())[0]


def nonzero_values(a: Operand) -> Variable:
    """The entries of `a` that are not zero, as a vector.

    >>> T.nonzero_values([0, 5, 6]).eval().tolist()
    [5, 6]
    """
    return take(a, flatnonzero(a))


def compress(condition: Operand, x: Operand, axis: int | None = None) -> Variable:
    """The slices of `x` along `axis` for which `condition` holds.

    >>> T.extra_ops.compress([1, 0, 1], [4, 5, 6]).eval().tolist()
    [4, 6]
    """
    return take(x, flatnonzero(condition), axis)


@with_parameters
class SearchSorted(Op, Traits):
    """For each of `values`, the position at which inserting it would keep the vector `x` sorted."""

    side: str

    name = "searchsorted"

    def infer(self, x: Variable, values: Variable) -> Layout:
        if x.ndim != 1 or self.side not in ("left", "right"):
            raise ValueError(
                f"searchsorted searches a vector, from the 'left' or the 'right': {x}."
            )
        return Layout("int64", axes_of(values))

    def compute(self, x: Array, values: Array) -> Array:
        return np.int64(x.searchsorted(values, self.side))

    def code(self, node: Apply, refer: Refer, x: str, values: str) -> str:
        return f"np.int64({x}.searchsorted({values}, {self.side!r}))"


def searchsorted(x: Operand, v: Operand, side: str = "left", sorter: Operand = None) -> Variable:
    """Where each of `v` would go in the sorted vector `x`.

    >>> T.extra_ops.searchsorted([10, 20, 30], [25, 5]).eval()
    array([2, 0])
    """
    return SearchSorted(side)(x if sorter is None else take(x, sorter), v)


def bincount(
    x: Operand, weights: Operand = None, minlength: Operand = None, assert_nonneg: bool = False
) -> Variable:
    """How often each of 0, 1, 2, ... occurs in `x`, or the sum of its `weights`.

    A negative number is an error, with or without `assert_nonneg`.

    >>> T.bincount([0, 2, 2]).eval().tolist()
    [1, 0, 2]
    """
    x, amounts = as_variable(x), as_variable(1 if weights is None else weights)
    bins = maximum(concatenate([x.astype("int64") + 1, [0]]).max(), widened(minlength or 0))
    places = switch(x < 0, bins, widened(x))  # out of bounds, so that a negative number is an error
    return inc_subtensor(zeros([bins], amounts.dtype)[places], amounts)


def to_one_hot(y: Operand, nb_class: Operand, dtype: Any = None) -> Variable:
    """A row for each class number in `y`, with a 1 in that column and 0 elsewhere.

    >>> T.extra_ops.to_one_hot([2], 3).eval()
    array([[0., 0., 1.]])
    """
    y = with_ndim(y, 1, "to_one_hot takes a vector of class numbers")
    (rows,) = lengths_of(y)
    return set_subtensor(zeros([rows, nb_class], dtype)[arange(rows), as_labels(y)], 1)
