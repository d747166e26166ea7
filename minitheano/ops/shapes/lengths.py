"""Work with lengths that are given as arguments, such as the `(n, -1)` in `x.reshape((n, -1))`.

`as_lengths` turns such an argument into one scalar variable for each axis. `extent_of` then finds
each length's *extent*, which is what is known about it before the graph runs: a number, "as long as
this axis of that variable", or nothing. See `graph/extents.py`.
"""

import math
from typing import Any

import numpy as np

from minitheano.graph.elementwise import Cast, cast
from minitheano.graph.extents import Axis, Extent, static_length
from minitheano.graph.indexing import Subtensor
from minitheano.graph.shapes import Shape
from minitheano.graph.variables import Constant, SharedVariable, Variable, as_variable
from minitheano.ops.shapes.broadcasting import Length
from minitheano.ops.traits import made_from


def is_one_length(shape: Any) -> bool:
    """Whether `shape` is a lone number, such as 3, and not a sequence, such as (3,)."""
    return not isinstance(shape, list | tuple) and np.ndim(shape) == 0


def widened(number: Any) -> Any:
    """A count or an offset as a Python int or an int64 variable, so that arithmetic on it is safe.

    A small integer type wraps around: -np.uint8(1) is 255. A float stays a float.
    """
    if isinstance(number, Variable):
        return cast(number, "int64") if number.type.is_integer else number
    return number.tolist() if isinstance(number, np.generic | np.ndarray) else number


def as_lengths(shape: Any, ndim: int | None = None) -> list[Variable]:
    """One int64 scalar per axis, from a sequence, a single length or a symbolic vector."""
    if isinstance(shape, Variable) and shape.ndim == 1:
        count = shape.type.shape[0] if shape.type.shape[0] is not None else ndim
        if count is None:
            raise ValueError(
                f"The number of entries in the shape {shape} is not known until it runs. "
                "Give a tuple with one length per axis, or pass ndim=."
            )
        shape = [shape[k] for k in range(count)]
    elif is_one_length(shape):
        shape = [shape]

    lengths = [as_variable(widened(length)) for length in shape]
    for length in lengths:
        if length.ndim != 0 or not length.type.is_integer:
            raise TypeError(
                f"A length must be an integer scalar, but {length} is {length.type}. "
                "Divide with //, or convert with T.cast(length, 'int64')."
            )
    if ndim is not None and ndim != len(lengths):
        raise ValueError(f"The shape {tuple(lengths)} does not have {ndim} entries.")
    return lengths


def extent_of(length: Variable) -> Extent:
    """What is known now about the integer scalar `length`.

    The constant 3 gives 3, and `x.shape[0]` gives `Axis(x, 0)`. If nothing is known, it gives None.
    """
    node = length.owner
    if length.ndim != 0 or not length.type.is_integer:
        return None
    if node is None:
        return int(length.data) if isinstance(length, Constant) and length.data >= 0 else None
    if node.op == Cast("int64"):
        return extent_of(node.inputs[0])
    if isinstance(node.op, Length):
        return Axis(node.inputs[0], node.op.axis)
    if isinstance(node.op, Subtensor) and [type(entry) for entry in node.op.pattern] == [int]:
        vector, position = node.inputs[0], node.op.pattern[0]
        if isinstance(vector, Constant):
            return extent_of(Constant(vector.data[position]))
        if operands := made_from(vector, Shape):
            (measured,) = operands
            if -measured.ndim <= position < measured.ndim:
                return Axis(measured, position % measured.ndim)
    return None


def traced_to_a_leaf(extent: Extent, most_steps: float = math.inf) -> Extent:
    """Follow a length back through the graph, towards an input, a constant or a shared variable.

    For example, axis 0 of `exp(dot(x, w))` is as long as axis 0 of `x`, so that gives `Axis(x, 0)`.
    """
    while isinstance(extent, Axis) and (node := extent.variable.owner) and most_steps > 0:
        most_steps -= 1
        extent = node.layouts[extent.variable.index].shape[extent.number]
    return extent


def present_length(axis: Axis, otherwise: int) -> int:
    """The length of the axis, if a constant or the present value of a shared variable tells it.

    A shared variable can change its shape later, so this is only a guess, for choosing quick code.
    """
    extent = traced_to_a_leaf(axis, most_steps=30)  # a guess must not cost a walk of the graph
    if isinstance(extent, Axis) and isinstance(extent.variable, SharedVariable):
        return extent.variable.storage.shape[extent.number]
    return static_length(extent) or otherwise
