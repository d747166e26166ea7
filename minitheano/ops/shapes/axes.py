"""NumPy's functions that move, cut and pad axes, with NumPy's arguments.

Each is built from indexing, concatenation and `dimshuffle`, so none needs a derivative rule.
`dimshuffle` reorders axes: see `graph/shapes.py`.
"""

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from minitheano.graph.arithmetic import eq
from minitheano.graph.elementwise import cast
from minitheano.graph.shapes import dimshuffle
from minitheano.graph.types import Operand
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.arguments import along, on_one_axis, other_axes, pieces, with_ndim
from minitheano.ops.elementwise.identities import Provided
from minitheano.ops.shapes.broadcasting import Length, lengths_of, patternbroadcast
from minitheano.ops.shapes.creation import alloc, arange
from minitheano.ops.shapes.joining import concatenate
from minitheano.ops.shapes.lengths import as_lengths, is_one_length
from minitheano.ops.shapes.reshaping import shape_padright


def moveaxis(a: Operand, source: Any, destination: Any) -> Variable:
    """`a` with one axis, or several, moved to new positions. The others keep their order.

    >>> T.moveaxis(T.ones((2, 3, 4)), 0, -1).eval().shape
    (3, 4, 2)
    """
    a = as_variable(a)
    source = normalize_axis_tuple(source, a.ndim, "source")
    destination = normalize_axis_tuple(destination, a.ndim, "destination")
    if len(source) != len(destination):
        raise ValueError(f"moveaxis needs a position for each of {source}, but got {destination}.")
    order = other_axes(a, source)
    for position, axis in sorted(zip(destination, source, strict=True)):
        order.insert(position, axis)
    return dimshuffle(a, order)


def broadcast_to(array: Operand, shape: Any) -> Variable:
    """`array`, repeated to `shape` along new axes in front, and along its broadcastable axes.

    >>> T.broadcast_to([1, 2], (2, 2)).eval().tolist()
    [[1, 2], [1, 2]]
    """
    return alloc(array, *as_lengths(shape))


def flip(m: Operand, axis: Any = None) -> Variable:
    """`m` with its entries in reverse order along an axis, a tuple of axes, or all.

    >>> T.flip([[1, 2], [3, 4]], axis=1).eval().tolist()
    [[2, 1], [4, 3]]
    """
    m = as_variable(m)
    for number in range(m.ndim) if axis is None else normalize_axis_tuple(axis, m.ndim, "axis"):
        if not m.broadcastable[number]:  # slicing would forget that the length is 1
            m = along(m, number, slice(None, None, -1))
    return m


def numpy_split(ary: Operand, indices_or_sections: Any, axis: int = 0) -> list[Variable]:
    """`np.split`: cut into a given number of equal pieces, or cut at a list of positions.

    `T.split` is Theano's function, which takes the lengths of the pieces.

    >>> [piece.eval().tolist() for piece in np.split(T.arange(4), 2)]
    [[0, 1], [2, 3]]
    """
    ary, axis = on_one_axis(ary, axis)
    if is_one_length(indices_or_sections):
        count, length = indices_or_sections, Length(axis)(ary)
        if not isinstance(count, int | np.integer) or count < 1:
            raise ValueError(f"The number of pieces is a known integer above 0, unlike {count}.")
        problem = f"split cannot cut axis {axis} into {count} equal pieces."
        size = Provided(problem)(length // int(count), eq(length % int(count), 0))
        cuts: list[Any] = [k * size for k in range(count + 1)]
    else:
        cuts = [None, *as_lengths(indices_or_sections), None]
    return pieces(ary, axis, cuts)


def pad(
    array: Operand, pad_width: Any, mode: str = "constant", constant_values: Any = 0
) -> Variable:
    """`array` with a border of `constant_values`, which is `pad_width` entries wide.

    Each of those two arguments is a scalar, a pair (before, after), or such a pair for each axis.

    >>> T.pad([1, 2], (2, 1)).eval().tolist()
    [0, 0, 1, 2, 0]
    """
    if mode != "constant":
        raise ValueError(f"pad has only the mode 'constant', not {mode!r}.")
    x = as_variable(array)
    widths = _pair_for_each_axis(pad_width, x, "pad_width")
    values = _pair_for_each_axis(constant_values, x, "constant_values")

    def border(axis: int, side: int) -> Variable:
        lengths, width = lengths_of(x), widths[axis, side]
        if isinstance(width, int | np.integer) and width < 0:
            raise ValueError(f"pad_width cannot be negative, but is {pad_width}.")
        lengths[axis] = width
        value = with_ndim(cast(values[axis, side], x.dtype), 0, "pad fills with scalars")
        return alloc(value, *lengths)

    for axis in range(x.ndim):
        if any(width != 0 for width in widths[axis]):
            x = concatenate([border(axis, 0), x, border(axis, 1)], axis)
    return x


def _pair_for_each_axis(given: Any, x: Variable, argument: str) -> Any:
    """`given`, broadcast to an array with a row (before, after) for each axis of `x`."""
    try:
        return np.broadcast_to(np.array(given, object), (x.ndim, 2))
    except ValueError:
        raise ValueError(
            f"{argument} is a scalar, a pair, or a pair for each of the {x.ndim} axes of {x}, "
            f"unlike {given}."
        ) from None


def take_along_axis(arr: Operand, indices: Operand, axis: int | None = -1) -> Variable:
    """From each row of `arr` along `axis`, the entries at the matching row of `indices`.

    >>> T.take_along_axis([[10, 20], [30, 40]], [[1], [0]], axis=1).eval().tolist()
    [[20], [30]]
    """
    arr, axis = on_one_axis(arr, axis)
    indices = with_ndim(indices, arr.ndim, f"take_along_axis needs {arr.ndim}-d indices")
    if not indices.type.is_integer:
        raise TypeError(f"take_along_axis needs integers, but {indices} is {indices.type}.")
    subscript = [indices if k == axis else positions_along(arr, k) for k in range(arr.ndim)]
    return arr[tuple(subscript)]


def positions_along(x: Variable, axis: int) -> Variable:
    """0, 1, 2 and so on along this axis of `x`, in a shape that broadcasts against `x`."""
    positions = patternbroadcast(arange(Length(axis)(x)), [x.broadcastable[axis]])
    return shape_padright(positions, x.ndim - 1 - axis)
