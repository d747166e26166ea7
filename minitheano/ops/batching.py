"""What `vmap` does with the ops of this folder: a *batching rule* for each family of ops.

A rule turns the node for one example into the node for a whole batch of examples. Read
`transforms/batching_rules.py` first, which has the rules for the ops of `graph/`.

An op that has no rule here, or whose rule gives None, runs in a loop over the examples. That is
slower, but gives the same result: see `control/loops/vmap.py`.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from minitheano.graph.elementwise import cast
from minitheano.graph.extents import Axis, Extent
from minitheano.graph.node import Apply
from minitheano.graph.op import Op
from minitheano.graph.products import Dot
from minitheano.graph.shapes import fill
from minitheano.graph.variables import Variable
from minitheano.messages.origin import inheriting
from minitheano.ops.elementwise.identities import Identity
from minitheano.ops.linalg.matrices import Cholesky, Cofactors, Det, MatrixInverse
from minitheano.ops.linalg.products import MatMul
from minitheano.ops.nnet.activations import LogSoftmax
from minitheano.ops.nnet.convolution import Convolve, ConvolveToImages
from minitheano.ops.nnet.pooling import (
    MaxPool,
    ReadAtMaxima,
    SpreadToMaxima,
    SpreadToWindows,
    SumPool,
)
from minitheano.ops.reductions.running import CumProd, CumSum, Recurrence
from minitheano.ops.reductions.sorting import Argsort
from minitheano.ops.shapes.broadcasting import Length, Rebroadcast, lengths_of, patternbroadcast
from minitheano.ops.shapes.creation import Alloc, zeros
from minitheano.ops.shapes.indexing import SetSubtensor
from minitheano.ops.shapes.joining import Concatenate
from minitheano.ops.shapes.lengths import extent_of
from minitheano.ops.shapes.repeating import Repeat, Roll
from minitheano.ops.shapes.reshaping import Flatten, Reshape, SpecifyShape, reshape
from minitheano.ops.traits import traits
from minitheano.transforms import batching
from minitheano.transforms.batching_rules import (
    RULES,
    along_axes,
    as_batches,
    elementwise,
    is_batch,
    padded,
    write,
)

Rule = Callable[..., Variable | None]


def for_first_operand(rule: Rule) -> Rule:
    """`rule`, for the case that only the first operand is a batch. The others may be lengths."""

    def checked(node: Any, x: Variable, *others: Variable) -> Variable | None:
        return None if any(map(is_batch, others, node.inputs[1:])) else rule(node, x, *others)

    return checked


def along_an_axis(node: Any, *operands: Variable) -> Variable:
    """A batch has the examples on a new first axis, so the op's own axis moves up by one."""
    return replace(node.op, axis=node.op.axis + 1)(*operands)


def all_along_an_axis(node: Any, *operands: Variable) -> Variable:
    """As `along_an_axis`, for an op that needs every operand to be a batch."""
    return along_an_axis(node, *as_batches(node, operands))


def on_last_axes(node: Any, *operands: Variable) -> Variable:
    """For an op that takes any number of leading axes, as pooling does."""
    return node.op(*as_batches(node, operands))


def on_a_stack(node: Any, matrices: Variable) -> Variable | None:
    return node.op(matrices) if getattr(node.op, "takes_stacks", True) else None


def by_entry(node: Any, *operands: Variable) -> Variable | None:
    """For any op whose traits say that it works entry by entry."""
    return elementwise(node, *operands) if traits(node.op).is_elementwise else None


def like_first_operand(node: Any, *operands: Variable) -> Variable | None:
    """The result of an `Identity` has the shape of its first operand, so that must be a batch."""
    return by_entry(node, as_batches(node, operands)[0], *operands[1:])


def with_lengths(node: Any, x: Variable, *lengths: Variable) -> Variable:
    """For an op that is given a shape, as reshape is: the number of examples goes in front."""
    return node.op(x, Length(0)(x), *lengths)


def allocated(node: Any, value: Variable, *lengths: Variable) -> Variable:
    """For `alloc`, which repeats a value to fill a shape: do that to each example's value."""
    return fill(zeros(lengths), padded(value, len(lengths)))


def product_of_batches(node: Any, a: Variable, b: Variable) -> Variable | None:
    """`dot` of two batches, computed as `@` on two stacks of matrices.

    The rule in `RULES` multiplies first and sums afterwards, so it needs memory for all the terms
    of all the sums at once.
    """
    depth = node.op.depth
    if not all(map(is_batch, (a, b), node.inputs)) or depth == 0 or node.output.ndim == 0:
        return None
    (count, *of_a), (_, *of_b) = lengths_of(a), lengths_of(b)
    rows, columns = of_a[:-depth], of_b[depth:]
    left = reshape(a, [count, _size(rows), _size(of_a[-depth:])])
    right = reshape(b, [Length(0)(b), _size(of_b[:depth]), _size(columns)])
    return reshape(MatMul()(left, right), [count, *rows, *columns])


def on_all_images(node: Any, images: Variable, *others: Variable) -> Variable:
    """Each example is a stack of images. The stacks are joined, and parted again afterwards."""
    count, each, *lengths = lengths_of(images)
    maps = node.op(reshape(images, [count * each, *lengths]), *others)
    return reshape(maps, [count, each, *lengths_of(maps)[1:]])


def _size(lengths: Sequence[Variable]) -> Variable:
    return math.prod(lengths[1:], start=lengths[0]) if lengths else cast(1, "int64")


class Batcher(batching.Batcher):
    """The walk of `transforms/batching.py`, with more rules. A batch keeps the broadcasting and
    the source line of the variable that it stands for."""

    rules = {  # the first rule that gives a result is taken
        (Dot,): product_of_batches,  # a tuple, or the key `Dot` of `RULES` would replace this entry
        # An `Identity` is a kind of `Marker`, an op that gives its first operand unchanged. So its
        # rule must come before the one that `RULES` has for every `Marker`.
        Identity: like_first_operand,
        **RULES,
        LogSoftmax: along_axes,
        SetSubtensor: write,
        MatMul: elementwise,  # the leading axes of `@` broadcast
        (Concatenate, CumSum, CumProd, Recurrence, Argsort): all_along_an_axis,
        (Repeat, Roll): for_first_operand(along_an_axis),
        (Reshape, SpecifyShape): for_first_operand(with_lengths),
        Alloc: for_first_operand(allocated),
        Flatten: lambda node, x: Flatten(node.op.ndim + 1)(x),
        Rebroadcast: lambda node, x: x,  # `step` sees to the broadcasting of every result
        (MaxPool, SumPool, ReadAtMaxima, SpreadToMaxima, SpreadToWindows): on_last_axes,
        (MatrixInverse, Det, Cofactors, Cholesky): on_a_stack,
        (Convolve, ConvolveToImages): for_first_operand(on_all_images),
        Op: by_entry,
    }

    def __init__(self, batches: dict[Variable, Variable]) -> None:
        super().__init__(batches)
        # The axes whose length may differ by example. `control/loops/vmap.py` fills this set.
        self.ragged: set[Extent] = set()

    def step(self, node: Apply, operands: list[Variable]) -> Sequence[Variable]:
        with inheriting(node.origin):
            axis = extent_of(node.outputs[0])
            if isinstance(axis, Axis) and axis.variable in self.new and axis not in self.ragged:
                # x.shape[k] is read straight off the batch, where the compiler can still trace it.
                measured = self.new[axis.variable]
                if is_batch(measured, axis.variable):
                    return [Length(axis.number + 1)(measured)]
            results = super().step(node, operands)
            return [self.fitted(new, old) for new, old in zip(results, node.outputs, strict=True)]

    def fitted(self, new: Variable, old: Variable) -> Variable:
        """`new`, which stands for `old`, with the broadcastable axes and the name of `old`."""
        if new is old:
            return new
        of_examples = new.broadcastable[: new.ndim - old.ndim]
        new = patternbroadcast(new, of_examples + old.broadcastable)
        if of_examples and new.origin is old.origin and not new.name:  # a rule has just built it
            new.name = old.name
        return new
