"""Theano's functions for reading part of a tensor (`take`), and for changing part of one.

A variable never changes, so `x[i] = y` is not allowed. `set_subtensor(x[i], y)` gives a changed
copy in its place. It finds `x` and `i` by looking at the node that computes `x[i]`. The ops for
reading and for adding are in `graph/indexing.py`, and the op for overwriting is here.

These ops store the subscript as a *pattern*: what stands in the brackets, with a slot for each
variable. The variables are inputs of the node, and `fill_slots` puts them or their values back. See
`graph/subscripts.py`.
"""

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
from minitheano.ops.traits import (
    FIRST_INPUT,
    Traits,
    WriteTraits,
    has_arrays,
    made_from,
    subscript_code,
)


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
        """An entry that was overwritten has no effect on the result, so its share is 0.

        That holds for the entries of `x` that were replaced. If an index repeats, it also holds for
        all but the last of the entries of `y` that were written to that place.
        """
        to_y = Subtensor(self.pattern)(g, *indices)
        if has_arrays(indices):
            to_y = switch(SurvivingWrites(self.pattern)(x, *indices), to_y, 0)
        return self(g, cast(0, g.dtype), *indices), to_y.sum() if y.ndim == 0 < to_y.ndim else to_y


Write = IncSubtensor | SetSubtensor


def under_writes(variable: Variable) -> Variable:
    """The array that a chain of `inc_subtensor`s and `set_subtensor`s starts from."""
    while operands := made_from(variable, Write):
        variable = operands[0]
    return variable


def surviving_writes(shape: tuple[int, ...], where: Any) -> Array:
    """Write 0, 1, 2, ... to the places `where`. A write survived if its own number is read back."""
    board = np.zeros(shape, "int64")
    region = board[where]
    serials = np.arange(region.size).reshape(region.shape)
    board[where] = serials
    return board[where] == serials


@with_parameters
class SurvivingWrites(Op, Traits):
    """For `x[...] = y`: True for each entry of `y` that no later entry of `y` overwrites."""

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
    """Translate a subscript from Theano's meaning to NumPy's. They differ in two cases.

    - A list that holds a slice stands for a tuple, as it did in old versions of NumPy.
    - If the subscript adds an axis with None, Theano drops the trailing axes that the subscript
      does not mention, provided that all of them are broadcastable. So for a column of shape
      (n, 1), `column[:, None]` has the shape (n, 1), where NumPy gives (n, 1, 1). Nothing is
      dropped if the subscript has `...` or an index array, or if it has only None, as in `x[None]`.
    """
    if isinstance(subscript, list) and any(isinstance(item, slice) for item in subscript):
        subscript = tuple(subscript)
    pattern, indices = split_subscript(subscript)
    reached = len(pattern) - pattern.count(None)
    is_plain = Ellipsis not in pattern and not has_arrays(indices)
    if is_plain and 0 < reached < len(pattern) and all(x.broadcastable[reached:]):
        pattern += (0,) * (x.ndim - reached)
    return fill_slots(pattern, indices)


def take(a: Operand, indices: Operand, axis: int | None = None, mode: str = "raise") -> Variable:
    """The entries of `a` at `indices`, along `axis`, or in the flattened `a` if there is no axis.

    `mode` says what an index out of bounds does: "raise" an error, "wrap" around, or "clip" to the
    nearer end.

    >>> T.take([10, 20, 30], [0, 4], mode="wrap").eval().tolist()
    [10, 20]
    """
    a, axis = on_one_axis(a, axis)
    if mode != "raise":
        indices = brought_within(widened(as_variable(indices)), Length(axis)(a), mode)
    return subtensor(a, (slice(None),) * axis + (indices,))


def brought_within(index: Variable, length: Variable, mode: str) -> Variable:
    """`index`, moved into 0 .. length - 1 by the mode "wrap" or "clip"."""
    check_choice("mode", mode, ("raise", "wrap", "clip"))
    return index % length if mode == "wrap" else clip(index, 0, length - 1)


def set_subtensor(
    x: Variable, y: Operand, inplace: bool = False, tolerate_inplace_aliasing: bool = False
) -> Variable:
    """For `x = whole[...]`, a copy of `whole` with that part set to `y`.

    In Theano, `inplace` and `tolerate_inplace_aliasing` ask to overwrite `whole`. Here they change
    nothing: the compiler overwrites an array by itself, when that is safe.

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
    """For `part = whole[...]`, a copy of `whole` in which the op `kind` has written `y` there.

    `part` may also have been reshaped or transposed since it was indexed.
    """
    node = getattr(part, "owner", None)
    if node is None or not isinstance(node.op, Subtensor | Reshape | Flatten | DimShuffle):
        raise TypeError(f"{kind.name} needs an indexed variable, such as x[i], but got {part}.")
    y = cast(y, part.dtype)
    if y.ndim > part.ndim:
        raise TypeError(f"Cannot write {y}, which is {y.ndim}-d, into the {part.ndim}-d {part}.")
    if y.ndim > 0:
        y = fill(part, y)  # so that only the broadcastable axes of `y` stretch
    whole, *indices = node.inputs
    # For a part such as x[i].reshape(...), y must first be moved back to the shape of x[i]. The
    # op's derivative rule does just that.
    if not isinstance(node.op, Subtensor):
        moved_back = node.op.grad(y, part, *node.inputs) if y.ndim else y
        written = _write(kind, whole, moved_back)
        # As in Theano, a transpose of the part is applied to the result too, but a reshape is not.
        return node.op(written) if isinstance(node.op, DimShuffle) else written
    return kind(node.op.pattern)(whole, y, *indices)
