"""A node: one op applied to some variables, giving new ones."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from minitheano.graph.extents import Axis, Extent, static_length
from minitheano.graph.faults import length_mismatch
from minitheano.graph.origin import Origin, current_origin
from minitheano.graph.types import TensorType, tensor_type
from minitheano.graph.variables import Variable

if TYPE_CHECKING:
    from minitheano.graph.op import Layout, Op

observers: list[Callable[[Apply], None]] = []  # each is told of every new node


class Apply:
    """`outputs = op(*inputs)`. A node never changes: to alter a graph, build new nodes."""

    def __init__(
        self,
        op: Op,
        inputs: Iterable[Variable],
        origin: Origin | None = None,
        types: Sequence[TensorType] | None = None,  # of the outputs, if they are known already
    ) -> None:
        self.op = op
        self.inputs = tuple(inputs)
        self.origin = origin or current_origin()
        if types is None:
            types = [
                tensor_type(dtype, tuple(map(static_length, shape)))
                for dtype, shape in self.layouts
            ]
            self._check_static_lengths()
        self.outputs = tuple(Variable(type, None, self, k) for k, type in enumerate(types))
        for observer in observers:
            observer(self)

    @cached_property
    def layouts(self) -> list[Layout]:
        inferred = self.op.infer(*self.inputs)
        return inferred if isinstance(inferred, list) else [inferred]

    @cached_property
    def equal_lengths(self) -> list[tuple[Extent, Extent]]:
        return list(self.op.equal_lengths(*self.inputs))

    @cached_property
    def length_sources(self) -> dict[tuple[int, int], Axis]:
        """By output and axis: the axis that its length comes from, once that has been traced."""
        return {}

    def _check_static_lengths(self) -> None:
        for pair in self.equal_lengths:
            first, second = map(static_length, pair)
            if first is not None and second is not None and first != second:
                raise length_mismatch(self, pair, (first, second))

    @property
    def output(self) -> Variable:
        """The only output."""
        (output,) = self.outputs
        return output

    @property
    def value_inputs(self) -> list[Variable]:
        """The inputs whose values matter, and not just their shapes."""
        return [v for k, v in enumerate(self.inputs) if k not in self.op.shape_only]

    def rebuilt(self, inputs: Sequence[Variable], same_values: bool = False) -> Apply:
        """The same op on other inputs, or this very node if the inputs are its own."""
        if tuple(inputs) == self.inputs:
            return self
        types = [output.type for output in self.outputs] if same_values else None
        node = Apply(self.op, inputs, self.origin, types)
        for old, new in zip(self.outputs, node.outputs, strict=True):
            # Gradients were built for the old broadcasting, so no new axis may start to stretch.
            new.type = new.type.broadcasting_like(old.type)
            new.name = old.name
            vars(new.tag).update({k: v for k, v in vars(old.tag).items() if k != "test_value"})
        return node

    def __repr__(self) -> str:
        return self.op.notation(*map(repr, self.inputs))
