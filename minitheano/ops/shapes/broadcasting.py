"""Read the lengths of a variable's axes, and declare which of its axes are broadcastable.

NumPy stretches any axis of length 1 to fit the other operand. Here an axis stretches only if its
type says that its length is 1, because `grad` must know which axes to sum over before there are any
values. Such an axis is *broadcastable*, and `addbroadcast` and `unbroadcast` change which ones are.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from minitheano.graph.extents import Axis, Extent, axes_of, static_length
from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients, Layout, Op, Refer
from minitheano.graph.shapes import Shape
from minitheano.graph.types import Array, Operand, TensorType
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.kernels import with_parameters
from minitheano.ops.leaves.constants import known_axis
from minitheano.ops.traits import FIRST_INPUT, Traits


@with_parameters
class Length(Op, Traits):
    """The length of one axis: `Length(0)(x)` is `x.shape[0]`."""

    axis: int

    name = "length"
    takes_sparse = True
    never_fails = True
    shape_only = FIRST_INPUT

    def infer(self, x: Variable) -> Layout:
        return Layout("int64", ())

    def compute(self, x: Array) -> Array:
        return np.int64(x.shape[self.axis])

    def notation(self, x: str) -> str:
        return f"{x}.shape[{self.axis}]"

    def code(self, node: Apply, refer: Refer, x: str) -> str:
        return f"np.int64({self.notation(x)})"


def shape(x: Operand) -> Variable:
    """The lengths of the axes of `x`, as a symbolic vector.

    >>> T.shape(np.ones((2, 3))).eval()
    array([2, 3])
    """
    return Shape()(x)


def lengths_of(x: Variable) -> list[Variable]:
    """The shape of `x` as a Python list, with one symbolic scalar for each axis."""
    return [Length(axis)(x) for axis in range(x.ndim)]


@with_parameters
class Rebroadcast(Op, Traits):
    """The same values, under a type in which `pattern` says which axes are broadcastable."""

    pattern: tuple[bool, ...]

    name = "rebroadcast"
    never_fails = True
    view_of = FIRST_INPUT
    rearranges = True

    def infer(self, x: Variable) -> Layout:
        # An axis stretches if its type gives it the length 1. So if it must not stretch, its length
        # becomes unknown.
        rigid = [None if static_length(axis) == 1 else axis for axis in axes_of(x)]
        return Layout(x.dtype, tuple(1 if self.pattern[k] else rigid[k] for k in range(x.ndim)))

    def equal_lengths(self, x: Variable) -> Iterable[tuple[Extent, Extent]]:
        return [(Axis(x, axis), 1) for axis, stretches in enumerate(self.pattern) if stretches]

    def compute(self, x: Array) -> Array:
        return x

    def grad(self, g: Variable, out: Variable, x: Variable) -> Gradients:
        return patternbroadcast(g, x.broadcastable)

    def code(self, node: Apply, refer: Refer, x: str) -> str:
        return x


def patternbroadcast(x: Operand, broadcastable: Sequence[bool]) -> Variable:
    """`x`, with axis k broadcastable if `broadcastable[k]` is True, and otherwise not.

    >>> T.patternbroadcast(T.row(), (False, True)).broadcastable
    (False, True)
    """
    x, pattern = as_variable(x), tuple(map(bool, broadcastable))
    if len(pattern) != x.ndim:
        raise ValueError(f"The pattern {pattern} needs one entry per axis, and {x} is {x.ndim}-d.")
    return x if x.broadcastable == pattern else Rebroadcast(pattern)(x)


def addbroadcast(x: Operand, *axes: int) -> Variable:
    """Declare that these axes have length 1, so that they broadcast.

    >>> T.addbroadcast(T.matrix(), 0).broadcastable
    (True, False)
    """
    return _declare(as_variable(x), axes, stretches=True)


def unbroadcast(x: Operand, *axes: int) -> Variable:
    """Stop these axes from broadcasting.

    >>> T.unbroadcast(T.row(), 0).broadcastable
    (False, False)
    """
    return _declare(as_variable(x), axes, stretches=False)


def _declare(x: Variable, axes: Sequence[int], stretches: bool) -> Variable:
    pattern = list(x.broadcastable)
    for axis in axes:
        pattern[known_axis(axis, x.ndim, x)] = stretches
    return patternbroadcast(x, pattern)


def broadcasting_like(type: TensorType, other: TensorType) -> TensorType:
    """`type`, except that an axis stays broadcastable only if it is so in `other` too."""
    if type.shape == other.shape:
        return type
    pairs = zip(type.shape, other.shape, strict=True)
    shape = [None if own == 1 and theirs != 1 else own for own, theirs in pairs]
    return TensorType(type.dtype, shape=shape)


def are_alike(first: Variable, second: Variable) -> bool:
    """Whether two variables have the same dtype, and the same axes that broadcast."""
    return (first.dtype, first.broadcastable) == (second.dtype, second.broadcastable)
