"""Stretch a value to the shape of another variable. Summing is its derivative."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from minitheano.graph.extents import Extent, axes_of, broadcast_conditions, broadcast_shape
from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients, Layout, Op, Refer
from minitheano.graph.types import Array
from minitheano.graph.variables import Constant, Variable
from minitheano.ops.casting import cast
from minitheano.ops.leaves import Operand, as_variable


class Fill(Op):
    """`value`, broadcast against `model`."""

    name = "fill"
    shape_only = frozenset({0})
    is_elementwise = True

    def infer(self, model: Variable, value: Variable) -> Layout:
        return Layout(value.dtype, broadcast_shape([axes_of(model), axes_of(value)]))

    def equal_lengths(self, model: Variable, value: Variable) -> Iterable[tuple[Extent, Extent]]:
        return broadcast_conditions([axes_of(model), axes_of(value)])

    def compute(self, model: Array, value: Array) -> Array:
        return np.full(np.broadcast(model, value).shape, value)

    def grad(self, g: Variable, out: Variable, model: Variable, value: Variable) -> Gradients:
        return None, g

    def can_fail(self, model: Variable, value: Variable) -> bool:
        return False

    def code(self, node: Apply, refer: Refer, model: str, value: str) -> str:
        if node.inputs[0].broadcastable == node.output.broadcastable:
            return full_code(f"{model}.shape", node.inputs[1], value)
        return f"np.full(np.broadcast({model}, {value}).shape, {value})"


def is_all_zero(variable: Variable) -> bool:
    """Whether it is a constant whose entries are all 0, and none of them -0.0."""
    return isinstance(variable, Constant) and not any(variable.data.tobytes())


def full_code(shape: str, value: Variable, name: str) -> str:
    """Code for an array of that shape, filled with `value`, which the code knows as `name`."""
    if is_all_zero(value):
        return f"np.zeros({shape}, np.{value.dtype})"
    return f"np.full({shape}, {name})"


def fill(model: Operand, value: Operand) -> Variable:
    return Fill()(as_variable(model), as_variable(value))


def zeros_like(model: Operand, dtype: Any = None, opt: bool = False) -> Variable:
    return _full_like(as_variable(model), 0, dtype)


def ones_like(model: Operand, dtype: Any = None, opt: bool = False) -> Variable:
    return _full_like(as_variable(model), 1, dtype)


def _full_like(model: Variable, number: int, dtype: Any) -> Variable:
    return fill(model, cast(number, model.dtype if dtype is None else dtype))
