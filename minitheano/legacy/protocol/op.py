"""`theano.Op` and `theano.Apply`, the classes with which a user writes an op for Theano.

class Double(theano.Op):
    __props__ = ()

    def make_node(self, x):
        x = T.as_tensor_variable(x)
        return theano.Apply(self, [x], [x.type()])

    def perform(self, node, inputs, output_storage):
        output_storage[0][0] = 2 * inputs[0]

    def grad(self, inputs, output_grads):
        return [2 * output_grads[0]]
"""

from abc import ABCMeta
from collections.abc import Sequence
from typing import Any

import numpy as np

from minitheano.autodiff.undefined import DisconnectedType, grad_not_implemented
from minitheano.compiler.replacements import stand_in
from minitheano.graph import node as ours
from minitheano.graph.gradient import adjoint_dtype
from minitheano.graph.op import Op as EngineOp
from minitheano.graph.types import Array, Operand, TensorType
from minitheano.graph.variables import Constant, SharedVariable, Variable
from minitheano.legacy.protocol.adapter import Adapter
from minitheano.ops.shapes.filling import zeros_like
from minitheano.ops.sparse.types import is_sparse


class _SeesThroughAdapters(ABCMeta):
    def __instancecheck__(cls, instance: object) -> bool:
        """So that `isinstance(y.owner.op, Double)` holds."""
        written = instance.written if isinstance(instance, Adapter) else instance
        return super().__instancecheck__(written)


class Op(metaclass=_SeesThroughAdapters):
    """An op in Theano's style. It needs `perform`, and `make_node` or else `itypes` and `otypes`.

    It may add `grad` or `L_op` (its derivative rule), `R_op` (its rule for forward mode),
    `connection_pattern` (which outputs depend on which inputs) and `infer_shape` (the shapes of its
    outputs). Two ops of one class are equal if they agree in the attributes that `__props__` names.
    """

    __props__: tuple[str, ...]
    itypes: Sequence[TensorType] | None = None
    otypes: Sequence[TensorType] | None = None
    default_output: int | None = None  # the one output that a call gives

    def make_node(self, *inputs: Operand) -> Any:
        """The node that applies this op to `inputs`."""
        if self.itypes is None or self.otypes is None:
            raise NotImplementedError(f"{self} needs a make_node method, or itypes and otypes.")
        return Apply(self, self._fitted(inputs, self.itypes), [type() for type in self.otypes])

    def _fitted(self, inputs: Sequence[Operand], types: Sequence[TensorType]) -> list[Variable]:
        if len(inputs) != len(types):
            raise ValueError(f"{self} takes {len(types)} inputs, but got {len(inputs)}.")
        expected = [type(f"{k} of {self}") for k, type in enumerate(types)]
        return [stand_in(x, place, "input") for x, place in zip(inputs, expected, strict=True)]

    def perform(self, node: ours.Apply, inputs: list[Array], output_storage: list[Any]) -> None:
        """Compute from the arrays `inputs`, and put output k into `output_storage[k][0]`."""
        raise NotImplementedError(f"{self} has no perform method.")

    def prepare_node(self, node: ours.Apply, storage_map: Any, compute_map: Any, impl: str) -> None:
        """Called before `perform` first sees `node`."""

    def do_constant_folding(self, node: ours.Apply) -> bool:
        """Whether the op may be computed just once, if its inputs are constants."""
        return True

    def grad(self, inputs: list[Variable], output_grads: list[Variable]) -> Any:
        """The share of each input, given the adjoint of each output."""
        comment = "It has no grad method."
        return [grad_not_implemented(self, k, x, comment) for k, x in enumerate(inputs)]

    def L_op(
        self, inputs: list[Variable], outputs: list[Variable], output_grads: list[Variable]
    ) -> Any:
        """`grad`, for a rule that also reads the outputs."""
        return self.grad(inputs, output_grads)

    def _transposed_R_op(
        self, inputs: list[Variable], outputs: list[Variable], output_grads: list[Variable]
    ) -> Any:
        """Forward mode calls this in place of `L_op` if the op has an `R_op`."""
        return _Transposed(self, len(inputs), outputs)(*inputs, *output_grads, return_list=True)

    def __call__(self, *inputs: Any, return_list: bool = False, **options: Any) -> Any:
        """Add a node to the graph. Gives its output, or a list if it has several."""
        node = self.make_node(*inputs, **options)
        if not isinstance(node, ours.Apply):
            raise TypeError(f"{self}.make_node must return an Apply, but returned {node!r}.")
        outputs = list(node.outputs)
        if self.default_output is not None:
            outputs = [outputs[self.default_output]]
        return outputs if return_list or len(outputs) > 1 else outputs[0]

    def _props(self) -> tuple[Any, ...]:
        return tuple(getattr(self, name) for name in self.__props__)

    def _props_dict(self) -> dict[str, Any]:
        return dict(zip(self.__props__, self._props(), strict=True))

    def __eq__(self, other: Any) -> bool:
        if type(self) is not type(other) or not hasattr(self, "__props__"):
            return NotImplemented  # then Python compares by identity
        return self._props() == other._props()

    def __hash__(self) -> int:
        return hash((type(self), self._props())) if hasattr(self, "__props__") else id(self)

    def __str__(self) -> str:
        names = getattr(self, "__props__", ())
        listed = ", ".join(f"{name}={getattr(self, name)!r}" for name in names)
        return type(self).__name__ + (f"{{{listed}}}" if listed else "")


class Apply(metaclass=ABCMeta):  # noqa: B024
    """`Apply(op, inputs, outputs)` makes a node, which becomes the owner of the new `outputs`.

    The result is an ordinary node of ours, whose op is an `Adapter` for `op`.
    """

    def __new__(cls, op: Any, inputs: Sequence[Variable], outputs: Any = None) -> Any:
        written = op.written if isinstance(op, Adapter) else op
        if isinstance(written, Op) and not isinstance(written, EngineOp):
            _check_node(written, inputs, outputs)
            op = Adapter(written, [x.type for x in inputs], [y.type for y in outputs])
        node = ours.Apply(op, inputs)
        outputs = outputs or node.outputs  # an op of ours can work them out itself
        for given, made in zip(outputs, node.outputs, strict=True):
            vars(given).update(vars(made), name=given.name)
        node.outputs = tuple(outputs)
        return node


# As in Theano, every node is a `theano.Apply`, and every op, such as `T.exp`, is a `theano.Op`.
Apply.register(ours.Apply)
Op.register(EngineOp)


def _check_node(op: Op, inputs: Any, outputs: Any) -> None:
    if getattr(op.perform, "__func__", None) is Op.perform:
        raise NotImplementedError(
            f"{op} has no perform method. minitheano runs neither C code nor a make_thunk: "
            "add perform(self, node, inputs, output_storage), written with NumPy."
        )
    for role, variables in [("inputs", inputs), ("outputs", outputs)]:
        if not isinstance(variables, list | tuple):
            raise TypeError(f"The {role} of an Apply go in a list, unlike {variables!r}.")
        for v in variables:
            if not isinstance(v, Variable) or not isinstance(v.type, TensorType):
                kind = v.type if isinstance(v, Variable) else type(v).__name__
                raise TypeError(
                    f"The {role} of {op} must be tensor variables, not {kind}. "
                    "Use T.as_tensor_variable(x) for an input, and x.type() for an output."
                )
    if any(map(is_sparse, outputs)):
        raise NotImplementedError(
            f"{op} has a sparse output. Give a dense one, and convert it with "
            "theano.sparse.csr_from_dense."
        )
    is_new = [
        y.owner is None and y not in inputs and not isinstance(y, Constant | SharedVariable)
        for y in outputs
    ]
    if not outputs or not all(is_new) or len(set(outputs)) < len(outputs):
        raise ValueError(f"{op} needs a new variable for each output, such as x.type().")


def or_zeros(adjoint: Variable, like: Variable) -> Variable:
    """`adjoint` itself or, if it is disconnected, zeros with the shape of `like`.

    A *disconnected* adjoint has no value. It only marks that the cost does not use that variable.
    """
    return zeros_like(like) if isinstance(adjoint.type, DisconnectedType) else adjoint


class _Transposed(Op):
    """Lets our forward mode use the `R_op` of a written op.

    Let J be the op's Jacobian. Forward mode computes J v: how the outputs change when the inputs
    move in the direction v. We get it from two backward passes (see `transforms/forward.py`). The
    first builds uᵀ J for a dummy variable u, and the second differentiates that by u. This op
    stands for uᵀ J, and takes the written op's inputs and then u. Its value is never used, so it
    computes zeros. Its gradient by u must be J v, which is what `R_op` gives.
    """

    def __init__(self, op: Any, count: int, outputs: Sequence[Variable]) -> None:
        self.op, self.count = op, count
        self.is_float = [y.type.is_float for y in outputs]

    def __str__(self) -> str:
        return f"{self.op}.R_op"

    def make_node(self, *operands: Variable) -> Any:
        if any(isinstance(u.type, DisconnectedType) for u in operands):
            raise TypeError("Each output needs an adjoint.")  # the adapter then supplies zeros
        types = [TensorType(adjoint_dtype(x), x.broadcastable) for x in operands[: self.count]]
        return Apply(self, operands, [type() for type in types])

    def infer_shape(self, node: ours.Apply, shapes: list[Any]) -> list[Any]:
        return shapes[: self.count]

    def perform(self, node: ours.Apply, inputs: list[Array], output_storage: list[Any]) -> None:
        for x, output, cell in zip(inputs, node.outputs, output_storage, strict=False):
            cell[0] = np.zeros(x.shape, output.dtype)

    def grad(self, inputs: list[Variable], output_grads: list[Variable]) -> Any:
        points = inputs[: self.count]
        directions = list(map(or_zeros, output_grads, points))
        changes = zip(self.op.R_op(points, directions), self.is_float, strict=True)
        flat = DisconnectedType()()  # an integer output does not move
        return [*[flat] * self.count, *(change if moves else flat for change, moves in changes)]
