"""Theano's ways of reading part of a tensor, and of writing part of one."""

from collections.abc import Callable
from typing import Any

import numpy as np

from minitheano.graph.arithmetic import switch
from minitheano.graph.elementwise import cast
from minitheano.graph.extents import axes_of
from minitheano.graph.indexing import IncSubtensor, Subtensor, subtensor
from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients, Layout, Op, Refer
from minitheano.graph.shapes import DimShuffle, fill
from minitheano.graph.subscripts import (
    Pattern,
    fill_slots,
    split_subscript,
    subscript_text,
)
from minitheano.graph.types import Array, Operand
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.arguments import check_choice, on_one_axis
from minitheano.ops.elementwise.logic import clip
from minitheano.ops.kernels import with_parameters
from minitheano.ops.shapes.broadcasting import Length
from minitheano.ops.shapes.lengths import widened
from minitheano.ops.shapes.reshaping import Flatten, Reshape
from minitheano.ops.shapes.subscripts import selected_shape
from minitheano.ops.traits import FIRST_INPUT, Traits, WriteTraits, subscript_code


def set_at(x: Array, where: Any, y: Array) -> Array:
    x[where] = y
    return x


@with_parameters
class SetSubtensor(Op, WriteTraits):
    """A copy of `x` in which `x[...]` has been set to `y`."""

    pattern: Pattern

    name = "set_subtensor"
    assignment = "="

    def infer(self, x: Variable, y: Variable, *indices: Variable) -> Layout:
        return Layout(x.dtype, axes_of(x))

    def compute(self, x: Array, y: Array, *indices: Array) -> Array:
        return set_at(np.array(x), fill_slots(self.pattern, indices), y)

    def writer(self, node: Apply) -> Callable[[Array, Any, Array], Array]:
        return set_at

    def notation(self, x: str, y: str, *indices: str) -> str:
        return f"{self.name}({x}[{subscript_text(self.pattern, indices)}], {y})"

    def grad(
        self, g: Variable, out: Variable, x: Variable, y: Variable, *indices: Variable
    ) -> Gradients:
        """What was overwritten gets nothing: entries of `x`, and of `y` if an index repeats."""
        to_y = Subtensor(self.pattern)(g, *indices)
        if any(index.ndim for index in indices):
            to_y = switch(SurvivingWrites(self.pattern)(x, *indices), to_y, 0)
        return self(g, cast(0, g.dtype), *indices), to_y.sum() if y.ndim == 0 < to_y.ndim else to_y


def surviving_writes(shape: tuple[int, ...], where: Any) -> Array:
    """Write a serial number for each entry, and see which ones read back."""
    board = np.zeros(shape, "int64")
    region = board[where]
    serials = np.arange(region.size).reshape(region.shape)
    board[where] = serials
    return board[where] == serials


@with_parameters
class SurvivingWrites(Op, Traits):
    """For `x[...] = y`: which entries of `y` are not overwritten by a later one."""

    pattern: Pattern

    name = "surviving_writes"
    shape_only = FIRST_INPUT

    def infer(self, x: Variable, *indices: Variable) -> Layout:
        return Layout("bool", selected_shape(x, fill_slots(self.pattern, indices)))

    def compute(self, x: Array, *indices: Array) -> Array:
        return surviving_writes(x.shape, fill_slots(self.pattern, indices))

    def code(self, node: Apply, refer: Refer, x: str, *indices: str) -> str:
        where = subscript_code(self.pattern, indices)
        return f"{refer(surviving_writes, self.name)}({x}.shape, {where})"


def as_in_theano(x: Variable, subscript: Any) -> tuple[Any, ...]:
    """The subscript that means to NumPy what `x[subscript]` means to Theano. Two habits differ.

    A list that holds a slice stands for a tuple, as in the NumPy of Theano's day. And a subscript
    that adds an axis drops the axes that it does not reach, if they are all broadcastable: so
    `column[:, None]` is still a column. With `...` or an index array nothing is dropped, and
    `x[None]` always has one axis more than `x`.
    """
    if isinstance(subscript, list) and any(isinstance(item, slice) for item in subscript):
        subscript = tuple(subscript)
    pattern, indices = split_subscript(subscript)
    reached = len(pattern) - pattern.count(None)
    is_plain = Ellipsis not in pattern and not any(index.ndim for index in indices)
    if is_plain and 0 < reached < len(pattern) and all(x.broadcastable[reached:]):
        pattern += (0,) * (x.ndim - reached)
    return fill_slots(pattern, indices)


def take(a: Operand, indices: Operand, axis: int | None = None, mode: str = "raise") -> Variable:
    """The entries of `a` at `indices`. One out of bounds will "raise", "wrap" around, or "clip"
    to an end.

    >>> T.take([10, 20, 30], [0, 4], mode="wrap").eval().tolist()
    [10, 20]
    """
    a, axis = on_one_axis(a, axis)
    if mode != "raise":
        indices = brought_within(widened(as_variable(indices)), Length(axis)(a), mode)
    return subtensor(a, (slice(None),) * axis + (indices,))


def brought_within(index: Variable, length: Variable, mode: str) -> Variable:
    """`index`, moved into 0 .. length - 1: "wrap" takes a remainder, and "clip" the nearer end."""
    check_choice("mode", mode, ("raise", "wrap", "clip"))
    return index % length if mode == "wrap" else clip(index, 0, length - 1)


def set_subtensor(
    x: Variable, y: Operand, inplace: bool = False, tolerate_inplace_aliasing: bool = False
) -> Variable:
    """For `x = whole[...]`, a copy of `whole` with that part set to `y`.

    >>> T.set_subtensor(T.ones(3)[1:], 5).eval()
    array([1., 5., 5.])
    """
    return _write(SetSubtensor, x, y)


def inc_subtensor(
    x: Variable,
    y: Operand,
    inplace: bool = False,
    set_instead_of_inc: bool = False,
    tolerate_inplace_aliasing: bool = False,
) -> Variable:
    """For `x = whole[...]`, a copy of `whole` with `y` added to that part.

    >>> T.inc_subtensor(T.ones(3)[1:], 5).eval()
    array([1., 6., 6.])
    """
    return _write(SetSubtensor if set_instead_of_inc else IncSubtensor, x, y)


def _write(kind: type[IncSubtensor | SetSubtensor], part: Variable, y: Operand) -> Variable:
    node = getattr(part, "owner", None)
    if node is None or not isinstance(node.op, Subtensor | Reshape | Flatten | DimShuffle):
        raise TypeError(f"{kind.name} needs an indexed variable, such as x[i], but got {part}.")
    y = cast(y, part.dtype)
    if y.ndim > part.ndim:
        raise TypeError(f"Cannot write {y}, which is {y.ndim}-d, into the {part.ndim}-d {part}.")
    if y.ndim > 0:
        y = fill(part, y)  # so that `y` broadcasts by our static rule, and not by NumPy's
    whole, *indices = node.inputs
    if not isinstance(node.op, Subtensor):  # as for x[i].reshape(...): undo the move on `y`
        moved_back = node.op.grad(y, part, *node.inputs) if y.ndim else y
        written = _write(kind, whole, moved_back)
        return node.op(written) if isinstance(node.op, DimShuffle) else written  # as in Theano
    return kind(node.op.pattern)(whole, y, *indices)
