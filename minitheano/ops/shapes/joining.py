"""Join several tensors into one: `concatenate` and `stack`.

For the gradient, the adjoint of the whole is cut into pieces, one for each tensor that went in.
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from minitheano.graph.extents import Axis, Extent, axes_of
from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients, Layout, Op, Refer
from minitheano.graph.types import Array, Operand
from minitheano.graph.variables import Variable
from minitheano.ops.arguments import other_axes, pieces
from minitheano.ops.elementwise.dtypes import common_dtype, promote
from minitheano.ops.kernels import with_parameters
from minitheano.ops.leaves.constants import known_axis
from minitheano.ops.shapes.broadcasting import Length
from minitheano.ops.shapes.reshaping import shape_padaxis
from minitheano.ops.traits import Traits


@with_parameters
class Concatenate(Op, Traits):
    """The inputs end to end along `axis`. On every other axis their lengths must agree."""

    axis: int

    name = "concatenate"
    never_fails = True

    def infer(self, *parts: Variable) -> Layout:
        extents: list[Extent] = list(axes_of(parts[0]))
        for axis in range(len(extents)):
            if any(part.broadcastable[axis] for part in parts):
                extents[axis] = 1
        lengths = [part.type.shape[self.axis] for part in parts]
        extents[self.axis] = None if None in lengths else sum(filter(None, lengths))
        return Layout(common_dtype(parts), tuple(extents))

    def equal_lengths(self, first: Variable, *rest: Variable) -> Iterable[tuple[Extent, Extent]]:
        others = other_axes(first, [self.axis])
        return [(Axis(first, axis), Axis(part, axis)) for part in rest for axis in others]

    def compute(self, *parts: Array) -> Array:
        return np.concatenate(parts, self.axis)

    def grad(self, g: Variable, out: Variable, *parts: Variable) -> Gradients:
        lengths: Iterable[Operand] = map(Length(self.axis), parts)
        return pieces(g, self.axis, accumulate(lengths, initial=0))

    def notation(self, *parts: str) -> str:
        return f"concatenate([{', '.join(parts)}], axis={self.axis})"

    def code(self, node: Apply, refer: Refer, *parts: str) -> str:
        return f"np.{self.notation(*parts)}"


def concatenate(tensor_list: Sequence[Operand], axis: int = 0) -> Variable:
    """Join tensors end to end along an axis that they already have.

    >>> T.concatenate([T.zeros(1), T.ones(2)]).eval()
    array([0., 1., 1.])
    """
    parts = _parts(tensor_list)
    return Concatenate(known_axis(axis, parts[0].ndim, parts[0]))(*parts)


def join(axis: int, *tensors_list: Operand) -> Variable:
    """As `concatenate`, with the axis first.

    >>> T.join(0, T.zeros(1), T.ones(2)).eval()
    array([0., 1., 1.])
    """
    return concatenate(tensors_list, axis)


def stack(*parts: Any, tensors: Sequence[Operand] = (), axis: int = 0) -> Variable:
    """Join along a new axis: `stack(tensors, axis)`, or the older `stack(a, b)`.

    >>> T.stack([T.zeros(2), T.ones(2)]).eval().tolist()
    [[0.0, 0.0], [1.0, 1.0]]
    """
    if parts and tensors:
        raise TypeError("stack got its tensors twice: by position, and as tensors=.")
    if len(parts) in (1, 2) and isinstance(parts[0], list | tuple):
        axis = parts[1] if len(parts) == 2 else axis
        parts = tuple(parts[0])
    return concatenate([shape_padaxis(part, axis) for part in _parts(parts or tensors)], axis)


def _parts(tensors: Sequence[Operand]) -> list[Variable]:
    """The tensors to join as variables, checked to have the same number of axes."""
    if not isinstance(tensors, list | tuple):
        raise TypeError(f"The tensors to join go in a list, as in [a, b], but got {tensors}.")
    if not tensors:
        raise ValueError("There is nothing to join: the list of tensors is empty.")
    parts = promote(tensors)
    for part in parts:
        if part.ndim != parts[0].ndim:
            raise TypeError(
                f"Tensors to join need the same number of axes, but {parts[0]} is "
                f"{parts[0].ndim}-d and {part} is {part.ndim}-d."
            )
    return parts
