"""An op that applies a NumPy function to each entry. One line defines one:

    tanh = Elementwise("tanh", np.tanh, grad=lambda g, out, x: g * (1 - out**2))

The rule receives the adjoint `g` of the result, the result, and the operands. It returns each
operand's share: `g` times the partial derivative. It need not think about broadcasting.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from minitheano.graph.extents import Extent, axes_of, broadcast_conditions, broadcast_shape
from minitheano.graph.node import Apply
from minitheano.graph.op import Gradients, Layout, Op, Refer, is_ours
from minitheano.graph.types import Array, dtype_name
from minitheano.graph.variables import Variable
from minitheano.ops.casting import is_mask, promote
from minitheano.ops.leaves import Operand


def flat(g: Variable, out: Variable, *inputs: Variable) -> Gradients:
    """The rule of a step function, such as floor: zero wherever the derivative exists."""
    return [None] * len(inputs)


@dataclass(frozen=True, eq=False, repr=False)
class Elementwise(Op):
    name: str = field()
    function: Callable[..., Array]
    grad: Callable[..., Gradients] = field()
    symbol: str | None = None  # the Python operator that does the same
    fails_on_integers: bool = False  # for some values, as division does for zero

    is_elementwise = True

    def __call__(self, *operands: Operand) -> Variable:
        on_integers = _result_dtype(self.function, ("int64",) * len(operands)) or ""
        on_floats = _result_dtype(self.function, ("float64",) * len(operands))
        is_exact = on_integers == "bool" or on_floats is None  # a comparison or a bit operation
        promoted = promote(operands, to_float=on_integers.startswith("float"), narrow=not is_exact)
        result = super().__call__(*promoted)
        result.weak = all(map(is_mask, operands))
        return result

    def infer(self, *inputs: Variable) -> Layout:
        dtype = _result_dtype(self.function, tuple(x.dtype for x in inputs))
        if dtype is None:
            found = ", ".join(f"{x} ({x.dtype})" for x in inputs)
            raise TypeError(
                f"{self.name} cannot take these operands: {found}. "
                "Check their number, and convert their dtypes with T.cast if need be."
            )
        return Layout(dtype, broadcast_shape([axes_of(x) for x in inputs]))

    def equal_lengths(self, *inputs: Variable) -> Iterable[tuple[Extent, Extent]]:
        if sum(x.ndim > 0 for x in inputs) < 2:
            return ()
        return broadcast_conditions([axes_of(x) for x in inputs])

    def compute(self, *values: Array) -> Array:
        return self.function(*values)

    def viewed_inputs(self, node: Apply) -> Sequence[Variable]:
        is_known = isinstance(self.function, np.ufunc) or self.function is np.where
        return () if is_known or is_ours(self.function) else node.inputs

    def can_fail(self, *inputs: Variable) -> bool:
        return self.fails_on_integers and not any(x.type.is_float for x in inputs)

    def notation(self, *operands: str) -> str:
        if self.symbol is None:
            return super().notation(*operands)
        return f"({_with_operator(self.symbol, operands)})"

    def code(self, node: Apply, refer: Refer, *operands: str) -> str:
        if self.symbol and isinstance(self.function, np.ufunc):
            return _with_operator(self.symbol, operands)
        return f"{refer(self.function, self.name)}({', '.join(operands)})"

    def overwritable(self, node: Apply) -> Iterable[Variable]:
        return node.inputs if isinstance(self.function, np.ufunc) else ()

    def code_into(self, target: str, node: Apply, refer: Refer, *operands: str) -> str:
        ufunc = refer(self.function, self.name)
        return f"{ufunc}({', '.join(operands)}, out={target})"


def _with_operator(symbol: str, operands: tuple[str, ...]) -> str:
    return symbol + operands[0] if len(operands) == 1 else f" {symbol} ".join(operands)


@cache
def _result_dtype(function: Callable[..., Array], dtypes: tuple[str, ...]) -> str | None:
    """Ask NumPy, by trying the function on ones. None if it refuses such operands."""
    if len(dtypes) != getattr(function, "nin", len(dtypes)):
        return None  # a ufunc would take an extra operand as the place to write its result
    try:
        with np.errstate(all="ignore"):
            return dtype_name(function(*(np.ones(1, dtype) for dtype in dtypes)).dtype)
    except TypeError:
        return None
