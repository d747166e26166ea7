"""The values of a graph.

A variable is one of four things: an *input*, which gets its value when a function is called; a
*constant*; a *shared* variable, which keeps its value between calls; or the *output* of a node,
which is its `owner`. An operator such as `+` computes nothing. It adds a node to the graph, which
records the operation, or *op*, and its operands. Then it returns that node's output.

`==` asks whether two variables are the same one, so that they can be dictionary keys. To compare
their values, use `eq` and `neq`.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from . import seams
from .types import Array, Operand, TensorType

if TYPE_CHECKING:
    from .node import Apply


class Variable(seams.ExtensibleVariable):
    """A tensor in a graph. Its `type` tells its dtype and its number of axes, but no values."""

    def __init__(
        self, type: TensorType, name: str | None = None, owner: Apply | None = None, index: int = 0
    ) -> None:
        self.type = type
        self.name = name
        self.owner = owner
        self.index = index  # which of the owner's outputs this is

    @property
    def dtype(self) -> str:
        """The name of the entries' type, such as "float64"."""
        return self.type.dtype

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return self.type.ndim

    @property
    def broadcastable(self) -> tuple[bool, ...]:
        """For each axis, whether its length is always 1, so that it can be broadcast."""
        return self.type.broadcastable

    def __repr__(self) -> str:
        return self.name or f"<{self.owner.op if self.owner else 'unnamed'}: {self.type}>"

    # Python turns `x + 2` into `x.__add__(2)`, and `2 + x` into `x.__radd__(2)`.

    def __add__(self, other: Operand) -> Variable:
        return arithmetic.plus(self, other)

    def __radd__(self, other: Operand) -> Variable:
        return arithmetic.plus(other, self)

    def __sub__(self, other: Operand) -> Variable:
        return arithmetic.sub(self, other)

    def __rsub__(self, other: Operand) -> Variable:
        return arithmetic.sub(other, self)

    def __mul__(self, other: Operand) -> Variable:
        return arithmetic.times(self, other)

    def __rmul__(self, other: Operand) -> Variable:
        return arithmetic.times(other, self)

    def __truediv__(self, other: Operand) -> Variable:
        return arithmetic.true_div(self, other)

    def __rtruediv__(self, other: Operand) -> Variable:
        return arithmetic.true_div(other, self)

    def __floordiv__(self, other: Operand) -> Variable:
        return arithmetic.int_div(self, other)

    def __rfloordiv__(self, other: Operand) -> Variable:
        return arithmetic.int_div(other, self)

    def __mod__(self, other: Operand) -> Variable:
        return arithmetic.mod(self, other)

    def __rmod__(self, other: Operand) -> Variable:
        return arithmetic.mod(other, self)

    def __pow__(self, other: Operand) -> Variable:
        return arithmetic.power(self, other)

    def __rpow__(self, other: Operand) -> Variable:
        return arithmetic.power(other, self)

    def __matmul__(self, other: Operand) -> Variable:
        return products.dot(self, other)

    def __rmatmul__(self, other: Operand) -> Variable:
        return products.dot(other, self)

    def __neg__(self) -> Variable:
        return arithmetic.neg(self)

    def __abs__(self) -> Variable:
        return arithmetic.abs_(self)

    def __lt__(self, other: Operand) -> Variable:
        return arithmetic.lt(self, other)

    def __le__(self, other: Operand) -> Variable:
        return arithmetic.le(self, other)

    def __gt__(self, other: Operand) -> Variable:
        return arithmetic.gt(self, other)

    def __ge__(self, other: Operand) -> Variable:
        return arithmetic.ge(self, other)

    def __and__(self, other: Operand) -> Variable:
        return arithmetic.and_(self, other)

    def __or__(self, other: Operand) -> Variable:
        return arithmetic.or_(self, other)

    def __invert__(self) -> Variable:
        return arithmetic.invert(self)

    def __getitem__(self, subscript: Any) -> Variable:
        return indexing.subtensor(self, subscript)

    def sum(self, axis: Any = None, *, keepdims: bool = False) -> Variable:
        return reductions.Sum.over(self, axis, keepdims)

    def mean(self, axis: Any = None, *, keepdims: bool = False) -> Variable:
        return reductions.Mean.over(self, axis, keepdims)

    @property
    def T(self) -> Variable:
        """The transpose: the same entries, with the axes in reverse order."""
        return shapes.dimshuffle(self, *reversed(range(self.ndim)))

    @property
    def shape(self) -> Variable:
        """The length of each axis. It is a symbolic vector, because it depends on the values."""
        return shapes.Shape()(self)

    def __bool__(self) -> bool:
        if self.owner and self.dtype == "bool":
            raise TypeError(
                f"{self} is symbolic, so Python's if, and, or, max and min cannot tell whether it "
                "holds. Use T.switch(condition, a, b), & and |, or T.maximum(a, b)."
            )
        return True

    def __array_function__(self, *call: Any) -> Any:
        return NotImplemented  # np.dot(x, y) must fail, and not take x for one opaque number

    __array_ufunc__: Any = None  # so that NumPy leaves `array * x` to `x.__rmul__`
    __pandas_priority__ = 5000  # and so that pandas does too: a DataFrame's priority is 4000
    __iter__: Any = None  # or Python would try x[0], x[1], x[2] and so on for ever


class Constant(Variable):
    """A fixed value."""

    is_literal = False  # True for a number written in an expression, such as the 2 of x ** 2

    def __init__(self, data: Array, name: str | None = None, *, type: Any = None) -> None:
        self.data = np.array(data)
        self.data.flags.writeable = False
        super().__init__(type or TensorType(self.data.dtype, shape=self.data.shape), name)


class SharedVariable(Variable):
    """A value that lives between calls, such as a model's weights."""

    storage: Array

    def get_value(self, borrow: bool = False) -> Array:
        """A copy of the value or, with `borrow`, the stored array itself."""
        return self.storage if borrow else self.storage.copy()

    def set_value(self, new_value: Any, borrow: bool = False) -> None:
        """Store a copy of `new_value` or, with `borrow`, that array itself."""
        array = values.convert(new_value, self)
        self.storage = array if borrow else array.copy()


def as_variable(x: Operand) -> Variable:
    """`x` itself if it is a variable, and otherwise a constant with its value."""
    if isinstance(x, bool):  # as in x * (x != y), which would multiply every entry by True
        raise TypeError(
            f"Python's {x} cannot be an operand. On variables, == and != ask whether they are the "
            "same variable: to compare values, use T.eq and T.neq. For a flag, write int(flag)."
        )
    return x if isinstance(x, Variable) else (seams.make_variable or Constant)(x)


def variables_in(given: Any, argument: str) -> list[Variable]:
    """`given` as a list of variables, or an error that names the `argument`."""
    if not isinstance(given, Iterable):
        raise TypeError(f"{argument} takes a list of variables, such as [x], but got {given!r}.")
    variables = list(given)
    for variable in variables:
        if not isinstance(variable, Variable):
            raise TypeError(
                f"{argument} takes symbolic variables, but got {type(variable).__name__}. "
                "Keep a parameter in shared(value), and pass that variable itself."
            )
    return variables


# Ops are applied to variables, and the operators of a variable apply ops. So each needs the other,
# and the ops are imported last, once the classes above exist.
from . import arithmetic, indexing, products, reductions, shapes, values  # noqa: E402
