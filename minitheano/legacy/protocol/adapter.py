"""`Adapter`: the op that stands in a graph for a *written op*, one that was written for Theano.

The engine calls the adapter's methods, and the adapter gets each answer from the written op:

    our method     the written op's
    infer          the output types that `make_node` gave, and `infer_shape`
    compute        `perform`
    pullback       `L_op`, which by default calls `grad`

`pullback` is the form of the derivative rule that also serves ops with several outputs: see
`autodiff/masks.py`.

`perform` is given copies of the inputs, and its results are copied too. So it does no harm if it
overwrites an array or keeps one, and we need not trust `destroy_map` and `view_map`, in which a
written op declares such habits.
"""

from collections.abc import Sequence
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

import numpy as np

from minitheano.autodiff.undefined import DisconnectedType, NullType, Undefined
from minitheano.compiler.evaluate import length_in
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
    """Stands for the op `written`. `takes` and `gives` are the types of its inputs and outputs.

    A program that looks at `node.op` expects to find its own op. So the adapter compares equal to
    the written op, can be called like it, and has its attributes.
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
        """The `node` to pass to `perform`. Its inputs are placeholders with the operands' dtypes.

        Those dtypes can change, because `check_grad` copies a graph in float64. Then we call
        `make_node` again. If it refuses the new dtypes, we keep the node with the original ones,
        and `compute` converts the operands.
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

        Like Theano, we ignore an `infer_shape` that raises. Running the op gives the shapes too.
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
        """A copy of the `value` that `perform` stored for `output`, checked against its type."""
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
            if extent is not None and (length := length_in(extent, given)) != array.shape[axis]:
                raise ValueError(
                    f"{subject} has shape {array.shape}, but its type or infer_shape gives "
                    f"axis {axis} the length {length}"
                )
        return np.array(array, output.dtype)

    def can_fail(self, node: Apply) -> bool:
        """Whether the op must run, in case it raises an error, even if its value is not needed.

        As in Theano, the answer is no if `infer_shape` gives every shape. Computing `y.shape` then
        does not run the op that makes y.
        """
        return any(shape is None for shape in self._inferred_shapes(node.inputs))

    @property
    def has_effects(self) -> bool:  # type: ignore[override]
        """Whether the op must run at each call, even if all its operands are constants."""
        return not self.written.do_constant_folding(self._node_for(self._takes))

    # Gradients.

    def inputs_behind(self, node: Apply, outputs: Sequence[Variable]) -> Sequence[Variable]:
        """The inputs that `outputs` depend on, by the written op's `connection_pattern`."""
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
        """Call the written op's rule for the gradient.

        As in Theano, the adjoint of an unused output is a marker of type `DisconnectedType`. Many
        rules do arithmetic on it and raise TypeError. We then call the rule again with zeros.
        """
        inputs, outputs = list(node.inputs), list(node.outputs)
        rule = self.written.L_op
        # Forward mode sets `untampered`, because it needs the true derivative, and a written `grad`
        # may alter that on purpose. So use the op's own rule for forward mode, `R_op`, if any.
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
        """Turn one gradient that the written op `returned` into a share for its input `x`."""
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
    """The type without its known lengths, apart from those of 1, which are all that Theano knew.

    A written op declares its output as `x.type()` even if the output has other lengths than x.
    """
    if isinstance(type, SparseType):
        return SparseType(type.format, dtype)
    return TensorType(dtype, type.broadcastable)


def _copy(value: Array, x: Variable) -> Array:
    return value.astype(x.dtype) if isinstance(x.type, SparseType) else np.array(value, x.dtype)


def _extent(stretches: bool, length: Any) -> Extent:
    """What we know about one axis, given its `length` from `infer_shape`.

    Only the declared type may make an axis broadcast, so an inferred length of 1 counts as unknown.
    """
    if stretches or length is None:
        return 1 if stretches else None
    extent = extent_of(as_variable(length))
    return None if static_length(extent) == 1 else extent
