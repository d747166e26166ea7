"""The op of ours that stands, in a graph, for one that was written for Theano.

    our Op asks    Theano's answers with
    infer          the types that `make_node` gave, and `infer_shape`
    compute        `perform`
    pullback       `L_op`, which by default is `grad`

The written op works on copies, and its results are copied. So whatever it overwrites or keeps, and
whether or not its `destroy_map` and `view_map` admit to that, no other array is affected.
"""

from collections.abc import Sequence
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

import numpy as np

from minitheano.autodiff.undefined import DisconnectedType, NullType, Undefined
from minitheano.graph.extents import Axis, Extent, static_length
from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients, Layout, Op
from minitheano.graph.types import Array, TensorType
from minitheano.graph.variables import Variable, as_variable
from minitheano.messages.purpose import Purpose, building_for
from minitheano.ops.elementwise.identities import untampered
from minitheano.ops.shapes.broadcasting import lengths_of
from minitheano.ops.shapes.filling import zeros_like
from minitheano.ops.shapes.lengths import extent_of
from minitheano.ops.sparse.types import SparseType
from minitheano.ops.traits import Traits
from minitheano.pickling import protocol_record


class Adapter(Op, Traits):
    """The op `written`, for inputs and outputs of these types.

    A program that looks at `node.op` expects its own op. So this one equals that, can be called
    like it, and has its attributes.
    """

    takes_sparse = True

    def __init__(
        self, written: Any, takes: Sequence[TensorType], gives: Sequence[TensorType]
    ) -> None:
        self._takes = tuple(_as_in_theano(type, type.dtype) for type in takes)
        self._gives = tuple(_as_in_theano(type, type.dtype) for type in gives)
        self._nodes: dict[tuple[str, ...], Apply] = {}
        self.written = written
        self.name = str(getattr(written, "name", None) or written)

    def _node_for(self, operands: Sequence[Any]) -> Apply:
        """The node to show to the written op: one on stand-ins, with the dtypes of `operands`.

        A graph can be copied with other dtypes, as `check_grad` does. Then `make_node` is asked
        again. If it refuses, the operands are converted to the dtypes that it was first given.
        """
        dtypes = tuple(str(operand.dtype) for operand in operands)
        if dtypes not in self._nodes:
            with building_for(Purpose.OWN):
                node = Apply(self, [type() for type in self._takes], types=self._gives)
                if dtypes != tuple(type.dtype for type in self._takes):
                    others = [type() for type in map(_as_in_theano, self._takes, dtypes)]
                    with suppress(TypeError, ValueError, AssertionError):
                        remade = self.written.make_node(*others)
                        node = remade if list(remade.inputs) == others else node
            vars(node)["tag"] = SimpleNamespace()
            self.written.prepare_node(node, None, None, "py")
            self._nodes[dtypes] = node
        return self._nodes[dtypes]

    # Types.

    def infer(self, *inputs: Variable) -> list[Layout]:
        outputs = self._node_for(inputs).outputs
        layouts = []
        for output, lengths in zip(outputs, self._inferred_shapes(inputs), strict=True):
            extents = map(_extent, output.broadcastable, lengths or [None] * output.ndim)
            shape = [None if isinstance(n, Axis) and n[0] not in inputs else n for n in extents]
            layouts.append(Layout(output.dtype, tuple(shape)))
        return layouts

    def _inferred_shapes(self, inputs: Sequence[Variable]) -> Sequence[Any]:
        """What `infer_shape` says about each output, or None where it says nothing.

        Theano passes over one that fails, since running the op tells the shapes as well.
        """
        try:
            with building_for(Purpose.OWN):
                node = Apply(self, inputs, types=self._gives)
                told = self.written.infer_shape(node, [tuple(lengths_of(x)) for x in inputs])
                shapes = [shape if shape is None else list(shape) for shape in told]
        except Exception:
            return [None] * len(self._gives)
        if len(shapes) != len(self._gives) or any(
            shape is not None and len(shape) != type.ndim
            for shape, type in zip(shapes, self._gives, strict=True)
        ):
            raise ValueError(
                f"{self}.infer_shape must give a list with one shape for each output, "
                f"and one length for each axis, but gave {shapes}."
            )
        return shapes

    # Values.

    def compute(self, *values: Array) -> Array:
        node = self._node_for(values)
        copies = list(map(_copy, values, node.inputs))
        storage = [[None] for _ in node.outputs]
        self.written.perform(node, copies, storage)
        given = dict(zip(node.inputs, values, strict=True))
        results = [self._checked(v, storage[v.index][0], given) for v in node.outputs]
        return results[0] if len(results) == 1 else results

    def _checked(self, output: Variable, value: Any, given: dict[Variable, Array]) -> Array:
        """A copy of what `perform` has stored, if that is what the op promised."""
        assert output.owner is not None
        subject = f"Output {output.index} of {self}"
        if value is None:
            raise TypeError(f"{subject} is missing. Set output_storage[{output.index}][0] to it.")
        array = np.asarray(value)
        is_whole = output.type.is_integer and array.dtype.kind in "iu"
        fits = is_whole or np.can_cast(array.dtype, output.dtype, "same_kind")
        if array.ndim != output.ndim or not fits:
            raise TypeError(
                f"{subject} is declared as {output.type}, but is {array.dtype}, "
                f"with shape {array.shape}."
            )
        for axis, extent in enumerate(output.owner.layouts[output.index].shape):
            is_axis = isinstance(extent, Axis)
            length = given[extent.variable].shape[extent.number] if is_axis else extent  # type: ignore[union-attr]
            if length not in (None, array.shape[axis]):
                raise ValueError(
                    f"{subject} has shape {array.shape}, but its type or infer_shape gives "
                    f"axis {axis} the length {length}"
                )
        return np.array(array, output.dtype)

    def can_fail(self, node: Apply) -> bool:
        """As in Theano, an op need not run for a shape that `infer_shape` tells."""
        return any(shape is None for shape in self._inferred_shapes(node.inputs))

    @property
    def has_effects(self) -> bool:  # type: ignore[override]
        return not self.written.do_constant_folding(self._node_for(self._takes))

    # Gradients.

    def inputs_behind(self, node: Apply, outputs: Sequence[Variable]) -> Sequence[Variable]:
        if not hasattr(self.written, "connection_pattern"):
            return node.inputs
        pattern = self.written.connection_pattern(node)
        if [len(row) for row in pattern] != [len(node.outputs)] * len(node.inputs):
            raise ValueError(
                f"{self}.connection_pattern must give a row for each input, with an entry for "
                f"each output, but gave {pattern}."
            )
        rows = zip(node.inputs, pattern, strict=True)
        return [x for x, row in rows if any(row[output.index] for output in outputs)]

    def pullback(
        self, node: Apply, adjoints: Sequence[Variable | None], wanted: Sequence[bool]
    ) -> Gradients:
        """Theano marks the adjoint of an unused output. A rule that overlooks that gets zeros."""
        inputs, outputs = list(node.inputs), list(node.outputs)
        rule = self.written.L_op
        if untampered.get() and hasattr(self.written, "R_op"):
            rule = self.written._transposed_R_op
        try:
            shares = rule(inputs, outputs, [g or DisconnectedType()() for g in adjoints])
        except TypeError:
            if None not in adjoints:
                raise
            filled = [g or zeros_like(y) for g, y in zip(adjoints, outputs, strict=True)]
            shares = rule(inputs, outputs, filled)
        if not isinstance(shares, list | tuple) or len(shares) != len(inputs):
            raise ValueError(
                f"{self}.grad must return a list with one gradient for each of its {len(inputs)} "
                f"inputs, but returned {shares}."
            )
        return list(map(self._share, shares, inputs, wanted))

    def _share(self, returned: Any, x: Variable, is_wanted: bool) -> Variable | None:
        kind = getattr(returned, "type", None)
        if not is_wanted or isinstance(kind, DisconnectedType):
            return None
        if returned is None:
            return Undefined(f"{self} gives None as its derivative by {x}.")(x)
        return Undefined(kind.why_null)(x) if isinstance(kind, NullType) else returned

    # Standing in for the written op.

    def __call__(self, *inputs: Any, **options: Any) -> Any:
        return self.written(*inputs, **options)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name in ("written", "notation"):
            raise AttributeError(name)
        return getattr(self.written, name)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Adapter):
            return bool(self.written == other)
        is_alike = type(self.written) is type(other.written) and self._gives == other._gives
        return is_alike and bool(self.written == other.written)

    def __hash__(self) -> int:
        return hash(type(self.written))  # a class that defines only `__eq__` has no hash of its own

    def __reduce_ex__(self, protocol: Any) -> Any:
        return protocol_record("adapter", self.written, self._takes, self._gives)


def _as_in_theano(type: TensorType, dtype: str) -> TensorType:
    """Theano's types tell no length but 1, so an output made by `x.type()` promises no other."""
    if isinstance(type, SparseType):
        return SparseType(type.format, dtype)
    return TensorType(dtype, type.broadcastable)


def _copy(value: Array, x: Variable) -> Array:
    return value.astype(x.dtype) if isinstance(x.type, SparseType) else np.array(value, x.dtype)


def _extent(stretches: bool, length: Any) -> Extent:
    """A length from `infer_shape`. The declared type alone decides whether an axis broadcasts."""
    if stretches or length is None:
        return 1 if stretches else None
    extent = extent_of(as_variable(length))
    return None if static_length(extent) == 1 else extent
