"""Three ops that Theano supplied, written in Theano's style, which `op.py` shows.

`as_op` makes an op of a function on NumPy arrays, `ViewOp` is the identity, and `Assert` checks a
condition when the function runs.
"""

import sys
from collections.abc import Callable, Sequence
from functools import update_wrapper
from typing import Any

from minitheano.autodiff.undefined import DisconnectedType
from minitheano.graph import node as ours
from minitheano.graph.types import Array, Operand, TensorType
from minitheano.graph.variables import Variable, as_variable
from minitheano.legacy.protocol.op import Apply, Op
from minitheano.ops.arguments import listed
from minitheano.pickling import protocol_record


class FromFunctionOp(Op):
    """The op that `as_op` makes. It has no gradient until the user assigns a rule to `op.grad`."""

    __props__ = ("fn",)

    def __init__(
        self,
        fn: Callable[..., Any],
        itypes: Sequence[TensorType],
        otypes: Sequence[TensorType],
        infer_shape: Callable[..., Any] | None,
    ) -> None:
        update_wrapper(self, fn, updated=())
        self.fn, self.itypes, self.otypes = fn, itypes, otypes
        if infer_shape is not None:
            self.infer_shape = infer_shape

    def perform(self, node: ours.Apply, inputs: list[Array], output_storage: list[Any]) -> None:
        """Call the function, which returns one array or several."""
        results = listed(self.fn(*inputs))
        if len(results) != len(output_storage):
            raise ValueError(f"{self} has {len(output_storage)} otypes, but {len(results)} results")
        for cell, result in zip(output_storage, results, strict=True):
            cell[0] = result

    def __str__(self) -> str:
        return getattr(self.fn, "__name__", "function")

    def __reduce_ex__(self, protocol: Any) -> Any:
        """After `@as_op`, the function's name refers to the op. So pickle the op by that name."""
        if getattr(sys.modules.get(self.__module__), str(self), None) is self:
            return str(self)
        return *protocol_record("as_op"), vars(self)


def as_op(
    itypes: Any, otypes: Any, infer_shape: Callable[..., Any] | None = None
) -> Callable[[Callable[..., Any]], FromFunctionOp]:
    """A decorator that makes an op of a function from arrays of `itypes` to arrays of `otypes`.

    >>> @theano.as_op(itypes=[T.dvector], otypes=[T.dscalar])
    ... def median(values):
    ...     return np.median(values)
    >>> median([5.0, 1.0, 2.0]).eval()
    array(2.)
    """
    takes, gives = listed(itypes), listed(otypes)
    if not all(isinstance(type, TensorType) for type in takes + gives):
        raise TypeError("itypes and otypes are lists of types, such as [T.dmatrix, T.lscalar].")
    return lambda fn: FromFunctionOp(fn, takes, gives, infer_shape)


class ViewOp(Op):
    """The identity. A subclass with a `grad` of its own changes only the backward pass."""

    def make_node(self, x: Operand) -> Any:
        """The output has the type of `x`."""
        x = as_variable(x)
        return Apply(self, [x], [x.type()])

    def perform(self, node: ours.Apply, inputs: list[Array], output_storage: list[Any]) -> None:
        """The output is the input."""
        output_storage[0][0] = inputs[0]

    def infer_shape(self, node: ours.Apply, input_shapes: list[Any]) -> list[Any]:
        """The output has the shape of the input."""
        return input_shapes

    def grad(self, inputs: list[Variable], output_grads: list[Variable]) -> Any:
        """The adjoint passes unchanged."""
        return output_grads

    def R_op(self, inputs: list[Variable], eval_points: list[Variable]) -> Any:
        """A change in the input passes unchanged, even if a subclass alters the backward pass."""
        return eval_points

    def __reduce_ex__(self, protocol: Any) -> Any:
        is_plain = type(self) is ViewOp
        return protocol_record("view_op") if is_plain else super().__reduce_ex__(protocol)


class Assert(Op):
    """`Assert(msg)(value, *conditions)` is `value`, but raises if a condition is false.

    >>> x = T.dscalar("x")
    >>> T.opt.Assert("x must be positive")(x, x > 0).eval({x: 2})
    array(2.)
    """

    __props__ = ("msg",)

    def __init__(self, msg: str = "An Assert failed.") -> None:
        self.msg = msg

    def make_node(self, value: Operand, *conditions: Operand) -> Any:
        """The output has the type of `value`."""
        value, *tests = map(as_variable, (value, *conditions))
        if any(test.ndim for test in tests):
            raise TypeError("Each condition of an Assert is a scalar. Use T.all on an array.")
        return Apply(self, [value, *tests], [value.type()])

    def perform(self, node: ours.Apply, inputs: list[Array], output_storage: list[Any]) -> None:
        """Pass the value on, if every condition holds."""
        if not all(inputs[1:]):
            raise AssertionError(self.msg)
        output_storage[0][0] = inputs[0]

    def connection_pattern(self, node: ours.Apply) -> list[list[bool]]:
        """The output depends on the value alone."""
        return [[k == 0] for k in range(len(node.inputs))]

    def grad(self, inputs: list[Variable], output_grads: list[Variable]) -> Any:
        """The value gets the whole adjoint."""
        return [*output_grads, *(DisconnectedType()() for _ in inputs[1:])]


view_op = ViewOp()
assert_op = Assert()
