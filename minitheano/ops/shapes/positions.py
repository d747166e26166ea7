"""Theano's rarer functions on indices: `choose`, `unravel_index`, `ravel_multi_index`, `Unique`.

Each does what the NumPy function of that name does. `bartlett`, a triangle of weights that is used
in signal processing, is here too.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import compress
from typing import Any

import numpy as np

from minitheano.graph.arithmetic import maximum, switch
from minitheano.graph.elementwise import cast
from minitheano.graph.node import Apply
from minitheano.graph.op import Layout
from minitheano.graph.shapes import fill
from minitheano.graph.types import Array, Operand
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.arguments import check_choice, on_one_axis
from minitheano.ops.elementwise.dtypes import promote
from minitheano.ops.kernels import AxisOp
from minitheano.ops.shapes.broadcasting import lengths_of
from minitheano.ops.shapes.creation import arange
from minitheano.ops.shapes.indexing import brought_within, take
from minitheano.ops.shapes.joining import stack
from minitheano.ops.shapes.lengths import as_lengths, widened
from minitheano.ops.shapes.reshaping import padded_to, shape_padright


def _within(index: Operand, length: Variable, mode: str) -> Variable:
    """`index`, moved into 0 .. length - 1 as `mode` says: "raise", "wrap" or "clip"."""
    index = as_variable(index)
    if index.type.is_float:
        raise TypeError(f"An index must be an integer, but {index} is {index.type}.")
    index = cast(index, "int64")
    # Indexing checks the bounds. A negative index would count from the end, so move it out of
    # bounds.
    if mode == "raise":
        return arange(length)[switch(index < 0, index - length, index)]
    return brought_within(index, length, mode)


def choose(a: Operand, choices: Any, out: None = None, mode: str = "raise") -> Variable:
    """The array whose entry i is choices[a[i]][i]. `a` and the choices broadcast together.

    >>> T.choose([1, 0, 1], [[1, 2, 3], [10, 20, 30]]).eval()
    array([10,  2, 30])
    """
    if out is not None:
        raise TypeError("A graph has no array to write into. Leave `out` out.")
    if isinstance(choices, list | tuple):
        options = promote(choices)
        model = reduce(fill, options)
        choices = stack([fill(model, option) for option in options])
    choices = as_variable(choices)
    count, *lengths = lengths_of(choices)
    places = [
        0 if choices.broadcastable[axis] else shape_padright(arange(n), len(lengths) - axis)
        for axis, n in enumerate(lengths, 1)
    ]
    index = _within(a, count, mode)
    return choices[(padded_to(index, len(lengths)), *places)]


def _slowest_first(axes: Sequence[Variable], order: str) -> list[Variable]:
    """Order the axes from the one that changes slowest in the flattened array to the fastest."""
    check_choice("order", order, ("C", "F"))
    return list(axes if order == "C" else axes[::-1])


def unravel_index(
    indices: Operand, dims: Any, order: str = "C", ndim: int | None = None
) -> tuple[Variable, ...]:
    """The coordinates, in an array of shape `dims`, of these positions in its flattened form.

    >>> [coordinate.eval().item() for coordinate in T.extra_ops.unravel_index(7, (3, 5))]
    [1, 2]
    """
    slowest, *others = _slowest_first(as_lengths(dims, ndim), order)
    rest = widened(as_variable(indices))
    coordinates: list[Variable] = []
    for length in reversed(others):
        rest, remainder = divmod(rest, length)
        coordinates.insert(0, remainder)
    return tuple(_slowest_first([_within(rest, slowest, "raise"), *coordinates], order))


def ravel_multi_index(
    multi_index: Sequence[Operand], dims: Any, mode: str = "raise", order: str = "C"
) -> Variable:
    """The positions, in the flattened form of an array of shape `dims`, of these coordinates.

    >>> T.extra_ops.ravel_multi_index((1, 2), (3, 5)).eval()
    array(7)
    """
    lengths = _slowest_first(as_lengths(dims, len(multi_index)), order)
    flat = cast(0, "int64")
    for index, length in zip(_slowest_first(multi_index, order), lengths, strict=True):
        flat = flat * length + _within(index, length, mode)
    return flat


def bartlett(M: Operand) -> Variable:
    """The triangular window of M points, which rises from 0 to 1 and falls back.

    >>> T.extra_ops.bartlett(5).eval()
    array([0. , 0.5, 1. , 0.5, 0. ])
    """
    (count,) = as_lengths([M])
    last = cast(count, "float64") - 1
    return 1 - abs(2 * arange(count) - last) / maximum(last, 1)


def occurrences(x: Array, axis: int) -> Array:
    _, first, inverse, counts = np.unique(x, True, True, True, axis if x.ndim > 1 else None)
    return np.int64(first), np.int64(inverse), np.int64(counts)


class Occurrences(AxisOp):
    """The three vectors of integers that `np.unique` can give, for the slices of x along `axis`.

    They say where each distinct slice first occurs, which distinct slice each slice of x equals,
    and how often each distinct slice occurs.
    """

    name = "occurrences"
    kernel = occurrences

    def infer(self, x: Variable) -> list[Layout]:
        return [Layout("int64", (None,))] * 3


@dataclass(frozen=True)
class Unique:
    """`Unique()(x)` is `np.unique(x)`: the distinct entries of `x`, in increasing order.

    With an `axis`, whole slices are compared. The other options ask for further results, as in
    NumPy.

    >>> values, counts = T.extra_ops.Unique(return_counts=True)([5, 2, 5])
    >>> values.eval(), counts.eval()
    (array([2, 5]), array([1, 2]))
    """

    return_index: bool = False
    return_inverse: bool = False
    return_counts: bool = False
    axis: int | None = None

    def __call__(self, x: Operand) -> Any:
        x, axis = on_one_axis(x, self.axis)
        found = Apply(Occurrences(axis), [x]).outputs
        asked = self.return_index, self.return_inverse, self.return_counts
        extras = list(compress(found, asked))
        distinct = take(x, found[0], axis)
        return [distinct, *extras] if extras else distinct
