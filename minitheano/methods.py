"""The operators and methods of a variable.

`graph/` cannot import the ops, which are built on it. So `Variable` inherits from an empty class,
and the last lines here fill that class. Type checkers and editors see the one below instead.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

from minitheano import numpy_calls
from minitheano.backend.build import function
from minitheano.errors import missing_name
from minitheano.graph import variables
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.ops import (
    arithmetic,
    casting,
    diagonals,
    filling,
    functions,
    identities,
    indexing,
    logic,
    products,
    repeating,
    reshaping,
    running,
    shapes,
    sorting,
    statistics,
)
from minitheano.ops.leaves import Operand

Operator: TypeAlias = Callable[..., "Variable"]


def _method(op: Callable[..., Variable]) -> Callable[..., Variable]:
    """`x.method(*arguments)` is `op(x, *arguments)`."""
    return lambda self, *arguments: op(self, *arguments)


def _reflected(op: Callable[..., Variable]) -> Callable[..., Variable]:
    """For `2 - x`, Python calls `x.__rsub__(2)`."""
    return lambda self, other: op(other, self)


class Methods:
    __add__: Operator = _method(arithmetic.plus)
    __radd__: Operator = _reflected(arithmetic.plus)
    __sub__: Operator = _method(arithmetic.sub)
    __rsub__: Operator = _reflected(arithmetic.sub)
    __mul__: Operator = _method(arithmetic.times)
    __rmul__: Operator = _reflected(arithmetic.times)
    __truediv__: Operator = _method(arithmetic.true_div)
    __rtruediv__: Operator = _reflected(arithmetic.true_div)
    __floordiv__: Operator = _method(arithmetic.int_div)
    __rfloordiv__: Operator = _reflected(arithmetic.int_div)
    __mod__: Operator = _method(arithmetic.mod)
    __rmod__: Operator = _reflected(arithmetic.mod)
    __pow__: Operator = _method(arithmetic.power)
    __rpow__: Operator = _reflected(arithmetic.power)
    __matmul__: Operator = _method(products.matmul)
    __rmatmul__: Operator = _reflected(products.matmul)
    __and__: Operator = _method(logic.and_)
    __rand__: Operator = _reflected(logic.and_)
    __or__: Operator = _method(logic.or_)
    __ror__: Operator = _reflected(logic.or_)
    __xor__: Operator = _method(logic.xor)
    __rxor__: Operator = _reflected(logic.xor)
    __lt__: Operator = _method(logic.lt)
    __le__: Operator = _method(logic.le)
    __gt__: Operator = _method(logic.gt)
    __ge__: Operator = _method(logic.ge)
    __neg__: Operator = _method(arithmetic.neg)
    __abs__: Operator = _method(arithmetic.abs_)
    __pos__: Operator = _method(identities.identity)
    __invert__: Operator = _method(logic.invert)
    __array_ufunc__ = numpy_calls.on_ufunc
    __array_function__ = numpy_calls.on_function

    exp, exp2, expm1 = _method(functions.exp), _method(functions.exp2), _method(functions.expm1)
    log, log2, log10 = _method(functions.log), _method(functions.log2), _method(functions.log10)
    log1p, sqrt = _method(functions.log1p), _method(functions.sqrt)
    sin, cos, tan = _method(functions.sin), _method(functions.cos), _method(functions.tan)
    sinh, cosh, tanh = _method(functions.sinh), _method(functions.cosh), _method(functions.tanh)
    arcsin, arcsinh = _method(functions.arcsin), _method(functions.arcsinh)
    arccos, arccosh = _method(functions.arccos), _method(functions.arccosh)
    arctan, arctanh = _method(functions.arctan), _method(functions.arctanh)
    deg2rad, rad2deg = _method(functions.deg2rad), _method(functions.rad2deg)
    floor, ceil = _method(arithmetic.floor), _method(arithmetic.ceil)
    trunc = _method(arithmetic.trunc)
    round = arithmetic.round
    astype = casting.cast

    sum = statistics.sum
    prod = statistics.prod
    var = statistics.var
    std = statistics.std
    max = statistics.max
    min = statistics.min
    argmax = statistics.argmax
    argmin = statistics.argmin
    any = statistics.any
    all = statistics.all
    ptp = statistics.ptp
    norm = statistics.norm

    cumsum = running.cumsum
    cumprod = running.cumprod
    sort = sorting.sort
    argsort = sorting.argsort
    nonzero = sorting.nonzero
    nonzero_values = sorting.nonzero_values
    searchsorted = sorting.searchsorted
    repeat = repeating.repeat
    diagonal = diagonals.diagonal
    trace = diagonals.trace

    take = indexing.take
    fill = filling.fill
    zeros_like = filling.zeros_like
    ones_like = filling.ones_like
    dimshuffle = reshaping.dimshuffle
    flatten = reshaping.flatten
    ravel = _method(reshaping.flatten)
    squeeze = reshaping.squeeze
    swapaxes = reshaping.swapaxes

    @property
    def T(self) -> Variable:
        return reshaping.transpose(self)

    @property
    def shape(self) -> Variable:
        return shapes.shape(self)

    @property
    def size(self) -> Variable:
        return statistics.prod(self.shape)

    def mean(
        self, axis: Any = None, dtype: Any = None, keepdims: bool = False, acc_dtype: Any = None
    ) -> Variable:
        return statistics.mean(self, axis, dtype, keepdims=keepdims, acc_dtype=acc_dtype)

    def dot(self, right: Operand) -> Variable:
        return products.dot(self, right)

    def clip(self, a_min: Operand, a_max: Operand) -> Variable:
        return logic.clip(self, a_min, a_max)

    def compress(self, a: Operand, axis: int | None = None) -> Variable:
        return sorting.compress(a, self, axis)

    def reshape(self, shape: Any, ndim: int | None = None) -> Variable:
        return reshaping.reshape(self, shape, ndim)

    def transpose(self, *axes: Any) -> Variable:
        is_one_sequence = len(axes) == 1 and not isinstance(axes[0], int)
        return reshaping.transpose(self, axes[0] if is_one_sequence else axes or None)

    def copy(self, name: str | None = None) -> Variable:
        duplicate = identities.identity(self)
        duplicate.name = name
        return duplicate

    def eval(self: Any, inputs_to_values: Mapping[Variable, Any] | None = None) -> Array:
        """The value of this expression. The function that it compiles is kept for next time."""
        given = inputs_to_values or {}
        compiled = vars(self).setdefault("_compiled", {})
        if tuple(given) not in compiled:
            compiled[tuple(given)] = function(list(given), self)
        return compiled[tuple(given)](*given.values())

    def __getitem__(self, subscript: Any) -> Variable:
        return indexing.bracketed(self, subscript)

    def __divmod__(self, other: Operand) -> tuple[Variable, Variable]:
        return arithmetic.int_div(self, other), arithmetic.mod(self, other)

    def __iter__(self: Any) -> Iterator[Variable]:
        """Allows `rows, columns = x.shape`."""
        if self.ndim == 0 or self.type.shape[0] is None:
            raise TypeError(
                f"Cannot loop over {self}: its length is not known until it runs. "
                "Use an operation on the whole of it, such as T.sum in place of sum."
            )
        return (self[k] for k in range(self.type.shape[0]))

    def __bool__(self: Any) -> bool:
        if self.owner and self.dtype == "bool":
            raise TypeError(
                f"{self} is symbolic, so Python's if, and, or, max and min cannot tell whether it "
                "holds. Use T.switch(condition, a, b), & and |, or T.maximum and T.minimum."
            )
        return True

    def __len__(self) -> NoReturn:
        raise TypeError(f"{self} is symbolic, and has no len(). Use its .shape[0].")

    def __float__(self) -> NoReturn:
        raise TypeError(
            f"{self} is symbolic, and has no number to give to Python. Use T.exp in place of "
            "math.exp and T.cast in place of int or float, or get a value with .eval()."
        )

    __int__ = __float__

    def __setitem__(self, subscript: Any, value: Any) -> NoReturn:
        raise TypeError(
            f"{self} is symbolic, and cannot be changed. "
            "T.set_subtensor(x[i], value) gives a changed copy."
        )

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            raise missing_name("A variable", name, () if name.startswith("_") else dir(self))


for _name, _member in vars(Methods).items():
    if _name not in ("__dict__", "__weakref__", "__module__", "__doc__"):
        setattr(vars(variables)["Methods"], _name, _member)
