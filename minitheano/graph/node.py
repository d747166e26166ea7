"""A node: one op applied to some variables, giving new ones."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from minitheano.graph.extents import static_length
from minitheano.graph.faults import length_mismatch
from minitheano.graph.origin import Origin, current_origin
from minitheano.graph.types import TensorType
from minitheano.graph.variables import Variable

if TYPE_CHECKING:
    from minitheano.graph.op import Op

observers: list[Callable[[Apply], None]] = []  # each is told of every new node


class Apply:
    """`outputs = op(*inputs)`. A node never changes: to alter a graph, build new nodes."""

    def __init__(self, op: Op, inputs: Iterable[Variable], origin: Origin | None = None) -> None:
        self.op = op
        self.inputs = tuple(inputs)
        self.origin = origin or current_origin()

        inferred = op.infer(*self.inputs)
        self.layouts = inferred if isinstance(inferred, list) else [inferred]
        self.outputs = tuple(
            Variable(TensorType(dtype, shape=tuple(map(static_length, shape))), None, self, index)
            for index, (dtype, shape) in enumerate(self.layouts)
        )

        self.equal_lengths = list(op.equal_lengths(*self.inputs))
        for pair in self.equal_lengths:
            first, second = map(static_length, pair)
            if first is not None and second is not None and first != second:
                raise length_mismatch(self, pair, (first, second))
        for observer in observers:
            observer(self)

    @property
    def output(self) -> Variable:
        """The only output."""
        (output,) = self.outputs
        return output

    @property
    def value_inputs(self) -> list[Variable]:
        """The inputs whose values matter, and not just their shapes."""
        return [v for k, v in enumerate(self.inputs) if k not in self.op.shape_only]

    def rebuilt(self, inputs: Sequence[Variable]) -> Apply:
        """The same op on other inputs, or this very node if the inputs are its own."""
        if tuple(inputs) == self.inputs:
            return self
        node = Apply(self.op, inputs, self.origin)
        for old, new in zip(self.outputs, node.outputs, strict=True):
            # Gradients were built for the old broadcasting, so no new axis may start to stretch.
            new.type = new.type.broadcasting_like(old.type)
            new.name = old.name
            vars(new.tag).update({k: v for k, v in vars(old.tag).items() if k != "test_value"})
        return node

    def __repr__(self) -> str:
        return self.op.notation(*map(repr, self.inputs))
