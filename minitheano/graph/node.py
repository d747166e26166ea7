"""A node: one op applied to some variables, which gives new ones.

For z = x + y, `z.owner` is a node whose op is `add` and whose inputs are x and y. Every link
points from a result back to its operands. So z holds its whole graph, and x knows nothing of what
is built on it.

The node asks its op what the result will look like: a matrix plus a vector is a matrix, for one.
op.py and extents.py have the details, which can wait.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import seams
from .extents import Extent, static_length
from .types import TensorType
from .variables import Variable

if TYPE_CHECKING:
    from .op import Layout, Op


class Apply(seams.Extensible):
    """`outputs = op(*inputs)`. A node never changes: to alter a graph, build new nodes."""

    def __init__(self, op: Op, inputs: Iterable[Variable], types: Any = None) -> None:
        """The op infers the types of the outputs. Pass `types` if they are known already."""
        self.op = op
        self.inputs = tuple(inputs)
        if types is None:
            types = [TensorType(d, shape=map(static_length, shape)) for d, shape in self.layouts]
        self.outputs = tuple(Variable(type, None, self, k) for k, type in enumerate(types))

    @cached_property
    def layouts(self) -> list[Layout]:
        """What the op says about the dtype and the shape of each output."""
        inferred = self.op.infer(*self.inputs)
        return inferred if isinstance(inferred, list) else [inferred]

    @cached_property
    def equal_lengths(self) -> list[tuple[Extent, Extent]]:
        """The pairs of lengths that must agree when the node runs."""
        return list(self.op.equal_lengths(*self.inputs))

    @property
    def output(self) -> Variable:
        """The only output. Every op in this folder has just one."""
        (output,) = self.outputs
        return output

    def rebuilt(self, inputs: Sequence[Variable], types: Any = None) -> Apply:
        """The same op on other inputs, or this very node if the inputs are its own."""
        if tuple(inputs) == self.inputs:
            return self
        node = Apply(self.op, inputs, types)
        for old, new in zip(self.outputs, node.outputs, strict=True):
            new.name = old.name
        return node
