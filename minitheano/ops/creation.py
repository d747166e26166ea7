"""Tensors made from lengths: filled ones, ranges and identity matrices."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients, Layout, Op, Refer
from minitheano.graph.types import Array, dtype_name
from minitheano.graph.variables import Variable
from minitheano.ops.casting import cast, promote
from minitheano.ops.filling import fill, full_code
from minitheano.ops.leaves import Operand, as_variable
from minitheano.ops.lengths import as_lengths, extent_of
from minitheano.ops.logic import eq
from minitheano.ops.shapes import Length, addbroadcast, lengths_of


class Alloc(Op):
    """A scalar, repeated to the given lengths."""

    name = "alloc"
    rearranges = True

    def infer(self, value: Variable, *lengths: Variable) -> Layout:
        return Layout(value.dtype, tuple(map(extent_of, lengths)))

    def compute(self, value: Array, *lengths: Array) -> Array:
        return np.full(lengths, value)

    def grad(self, g: Variable, out: Variable, value: Variable, *lengths: Variable) -> Gradients:
        return g

    def code(self, node: Apply, refer: Refer, value: str, *lengths: str) -> str:
        return full_code(f"[{', '.join(lengths)}]", node.inputs[0], value)


def alloc(value: Operand, *shape: Operand) -> Variable:
    """`value`, broadcast to `shape`."""
    value, lengths = as_variable(value), as_lengths(shape)
    if value.ndim == 0:
        return Alloc()(value, *lengths)
    if value.ndim > len(lengths):
        raise TypeError(f"Cannot stretch {value}, which is {value.ndim}-d, to {len(lengths)}-d.")
    model = zeros(lengths, value.dtype)
    must_be_one = [axis for axis in range(-value.ndim, 0) if model.broadcastable[axis]]
    return fill(model, addbroadcast(value, *must_be_one))


def zeros(shape: Any, dtype: Any = None) -> Variable:
    return Alloc()(cast(0, dtype), *as_lengths(shape))


def ones(shape: Any, dtype: Any = None) -> Variable:
    return Alloc()(cast(1, dtype), *as_lengths(shape))


@dataclass(frozen=True, eq=False, repr=False)
class ARange(Op):
    dtype: str

    name = "arange"

    def infer(self, start: Variable, stop: Variable, step: Variable) -> Layout:
        for bound in (start, stop, step):
            if bound.ndim != 0:
                raise TypeError(f"arange takes scalars, but {bound} is {bound.type}.")
        return Layout(self.dtype, (None,))

    def compute(self, start: Array, stop: Array, step: Array) -> Array:
        return np.arange(start.item(), stop.item(), step.item(), dtype=self.dtype)

    def grad(
        self, g: Variable, out: Variable, start: Variable, stop: Variable, step: Variable
    ) -> Gradients:
        """Entry k is start + k * step."""
        return g, None, g * arange(Length(0)(out), dtype=out.dtype)

    def notation(self, start: str, stop: str, step: str) -> str:
        if (start, step) == ("0", "1"):
            return f"arange({stop})"
        return super().notation(start, stop, step)

    def code(self, node: Apply, refer: Refer, *bounds: str) -> str:
        start, stop, step = node.inputs
        if self.dtype == stop.dtype == "int64" and (extent_of(start), extent_of(step)) == (0, 1):
            return f"np.arange({bounds[1]})"
        return f"np.arange({', '.join(f'{bound}.item()' for bound in bounds)}, np.{self.dtype})"


def arange(start: Operand, stop: Operand = None, step: Operand = 1, dtype: Any = None) -> Variable:
    if stop is None:
        start, stop = 0, start
    if dtype is None:
        dtype = np.result_type(*(bound.dtype for bound in promote([start, stop, step])))
        dtype = dtype if dtype.kind == "f" else "int64"
    return ARange(dtype_name(dtype))(*promote([start, stop, step], narrow=False))


def _diagonal_numbers(rows: Operand, columns: Operand) -> Variable:
    """The matrix whose entry (i, j) is j - i."""
    rows, columns = as_lengths([rows, rows if columns is None else columns])
    return arange(columns) - arange(rows)[:, None]


def eye(n: Operand, m: Operand = None, k: Operand = 0, dtype: Any = None) -> Variable:
    return cast(eq(_diagonal_numbers(n, m), k), dtype)


def tri(N: Operand, M: Operand = None, k: Operand = 0, dtype: Any = None) -> Variable:
    return cast(_diagonal_numbers(N, M) <= k, dtype)


def identity_like(x: Variable) -> Variable:
    rows, columns = lengths_of(x)
    return eye(rows, columns, dtype=x.dtype)
