"""The methods that the full library adds to variables. `extensions.py` attaches them."""

from __future__ import annotations

import copy
import itertools
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

import numpy as np

from minitheano import numpy_calls
from minitheano.compiler.build import function
from minitheano.compiler.replacements import twin
from minitheano.graph import arithmetic as basic
from minitheano.graph.elementwise import Elementwise, cast, is_python_number
from minitheano.graph.node import Apply
from minitheano.graph.shapes import dimshuffle, fill
from minitheano.graph.types import Array, Operand, TensorType
from minitheano.graph.variables import SharedVariable, Variable
from minitheano.messages.describe import describe, describe_node
from minitheano.messages.missing import missing_name
from minitheano.messages.public import is_installed
from minitheano.messages.purpose import Purpose, building_for
from minitheano.ops.elementwise import arithmetic, functions, identities, logic
from minitheano.ops.help import named, op_doc
from minitheano.ops.leaves.container import Container
from minitheano.ops.leaves.shared import convert
from minitheano.ops.linalg import products
from minitheano.ops.reductions import running, sorting, statistics
from minitheano.ops.shapes import diagonals, filling, indexing, positions, repeating, reshaping
from minitheano.ops.shapes.lengths import is_one_length

Operator: TypeAlias = Callable[..., "Variable"]

_serial_numbers = itertools.count()


def _method(op: Callable[..., Variable]) -> Callable[..., Variable]:
    """`x.method(*arguments)` is `op(x, *arguments)`."""
    return lambda self, *arguments: op(self, *arguments)


def _unary(op: Elementwise) -> Callable[..., Variable]:
    """`x.exp()` is `exp(x)`, and has its docstring."""
    return named(lambda self: op(self), op.name, op_doc(op))


def _reflected(op: Callable[..., Variable]) -> Callable[..., Variable]:
    """For `2 - x`, Python calls `x.__rsub__(2)`."""
    return lambda self, other: op(other, self)


class _Verdict:
    """What `v == 0` gives: an answer that `if` can read, and that arithmetic refuses.

    A plain False would turn `1 - (v == 0)` into the number 1, before the graph could object.
    """

    def __init__(self, holds: bool) -> None:
        self.holds = holds

    def __bool__(self) -> bool:
        return self.holds

    def __eq__(self, other: object) -> bool:
        return self.holds == other

    def __hash__(self) -> int:
        return hash(self.holds)

    def __repr__(self) -> str:
        return repr(self.holds)

    def _refuse(self, *operands: Any, **options: Any) -> NoReturn:
        raise TypeError(
            "On a variable, == and != ask whether the other side is that very variable. "
            "To compare values, use T.eq and T.neq."
        )

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = _refuse
    __neg__ = __invert__ = __int__ = __float__ = __array__ = astype = sum = mean = _refuse


def _comparison(verdict: bool) -> Callable[..., Any]:
    """`==` or `!=` with a number. With anything else, Python compares identities as usual."""
    return lambda self, other: _Verdict(verdict) if is_python_number(other) else NotImplemented


class Methods:
    """For every variable. `sum`, `mean` and indexing take the place of the plain versions."""

    weak = False  # whether Python numbers alone decided its dtype: see `ops/elementwise/dtypes.py`
    # The (cost, wrt) for which `grad` or `jacobian` returned this very variable. A copy has none.
    derivative_of: tuple[Variable, Variable] | None = None

    @cached_property
    def tag(self) -> SimpleNamespace:
        """The user's own notes, such as `tag.test_value`."""
        return SimpleNamespace()

    @cached_property
    def scope(self: Any) -> tuple[str, ...]:
        """The name scopes in which it was made."""
        return self.origin.scope

    @cached_property
    def auto_name(self) -> str:
        """A name that no other variable has."""
        return f"auto_{next(_serial_numbers)}"

    def get_parents(self: Any) -> list[Apply]:
        """The node that computes it, in a list that is empty for a leaf."""
        return [self.owner] if self.owner else []

    def clone(self: Any) -> Variable:
        """A new leaf with its type, name and tag, and with its value if it has one."""
        if isinstance(self, SharedVariable):
            return twin(self)
        duplicate: Variable = copy.copy(self) if self.owner is None else self.type(self.name)
        duplicate.tag = copy.copy(self.tag)
        return duplicate

    __repr__: Any = describe
    __eq__: Any = _comparison(False)
    __ne__: Any = _comparison(True)
    __hash__ = object.__hash__
    __rfloordiv__: Operator = _reflected(basic.int_div)
    __rmod__: Operator = _reflected(basic.mod)
    __matmul__: Operator = _method(products.matmul)
    __rmatmul__: Operator = _reflected(products.matmul)
    __rand__: Operator = _reflected(basic.and_)
    __ror__: Operator = _reflected(basic.or_)
    __xor__: Operator = _method(logic.xor)
    __rxor__: Operator = _reflected(logic.xor)
    __pos__: Operator = _method(identities.identity)
    __array_ufunc__ = numpy_calls.on_ufunc
    __array_function__ = numpy_calls.on_function

    exp, exp2, expm1 = _unary(basic.exp), _unary(functions.exp2), _unary(functions.expm1)
    log, log2, log10 = _unary(basic.log), _unary(functions.log2), _unary(functions.log10)
    log1p, sqrt = _unary(functions.log1p), _unary(functions.sqrt)
    sin, cos, tan = _unary(functions.sin), _unary(functions.cos), _unary(functions.tan)
    sinh, cosh, tanh = _unary(functions.sinh), _unary(functions.cosh), _unary(basic.tanh)
    arcsin, arcsinh = _unary(functions.arcsin), _unary(functions.arcsinh)
    arccos, arccosh = _unary(functions.arccos), _unary(functions.arccosh)
    arctan, arctanh = _unary(functions.arctan), _unary(functions.arctanh)
    deg2rad, rad2deg = _unary(functions.deg2rad), _unary(functions.rad2deg)
    floor, ceil = _unary(arithmetic.floor), _unary(arithmetic.ceil)
    trunc = _unary(arithmetic.trunc)
    round = arithmetic.round
    astype = cast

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
    choose = positions.choose
    fill = fill
    zeros_like = filling.zeros_like
    ones_like = filling.ones_like
    dimshuffle = dimshuffle
    flatten = reshaping.flatten
    ravel = reshaping.flatten
    squeeze = reshaping.squeeze
    swapaxes = reshaping.swapaxes

    @property
    def size(self: Any) -> Variable:
        """The number of entries, as a symbolic scalar."""
        return statistics.prod(self.shape)

    def mean(
        self, axis: Any = None, dtype: Any = None, keepdims: bool = False, acc_dtype: Any = None
    ) -> Variable:
        """The average along `axis`: see `T.mean`."""
        return statistics.mean(self, axis, dtype, keepdims=keepdims, acc_dtype=acc_dtype)

    def dot(self, right: Operand) -> Variable:
        """The matrix product with `right`: see `T.dot`."""
        return products.dot(self, right)

    def clip(self, a_min: Operand, a_max: Operand) -> Variable:
        """Each entry, moved into the range from `a_min` to `a_max`: see `T.clip`."""
        return logic.clip(self, a_min, a_max)

    def compress(self, a: Operand, axis: int | None = None) -> Variable:
        """The slices along `axis` for which the condition `a` holds."""
        return sorting.compress(a, self, axis)

    def reshape(self, shape: Any, *more: Any, ndim: int | None = None) -> Variable:
        """The same entries in a new shape: `x.reshape((-1, 1))` or `x.reshape(-1, 1)`.

        After a whole shape, a second argument is Theano's `ndim`: see `T.reshape`.
        """
        if is_one_length(shape):
            shape, more = (shape, *more), ()
        return reshaping.reshape(self, shape, *(more or [ndim]))

    def transpose(self, *axes: Any) -> Variable:
        """The axes reversed, or in the order given, as in `x.transpose(1, 0, 2)`."""
        is_one_sequence = len(axes) == 1 and not isinstance(axes[0], int)
        return reshaping.transpose(self, axes[0] if is_one_sequence else axes or None)

    def copy(self, name: str | None = None) -> Variable:
        """A new variable with the same value, which can have a name of its own."""
        duplicate = identities.identity(self)
        duplicate.name = name
        return duplicate

    def transfer(self: Any, target: str | None) -> Variable:
        """The variable itself: `target` names one of Theano's devices, and all are the CPU here."""
        return self

    def eval(self: Any, inputs_to_values: Mapping[Variable, Any] | None = None) -> Array:
        """The value of this expression. The function that it compiles is kept for next time.

        >>> x = T.dscalar("x")
        >>> (x**2).eval({x: 3})
        array(9.)
        """
        given = inputs_to_values or {}
        compiled = vars(self).setdefault("_compiled", {})
        if tuple(given) not in compiled:
            with building_for(Purpose.OWN):
                compiled[tuple(given)] = function(list(given), self)
        return compiled[tuple(given)](*given.values())

    def _repr_latex_(self: Any) -> str | None:
        """A notebook shows a variable as its formula."""
        if not is_installed("study"):
            return None
        from minitheano.study.formula import displayed  # here, to keep `import minitheano` quick

        return displayed(self)

    def __getitem__(self, subscript: Any) -> Variable:
        return indexing.bracketed(self, subscript)

    def __divmod__(self, other: Operand) -> tuple[Variable, Variable]:
        return basic.int_div(self, other), basic.mod(self, other)

    def __iter__(self: Any) -> Iterator[Variable]:
        """Allows `rows, columns = x.shape`."""
        if self.ndim == 0 or self.type.shape[0] is None:
            raise TypeError(
                f"Cannot loop over {self}: its length is not known until it runs. "
                "Use an operation on the whole of it, such as T.sum in place of sum."
            )
        return (self[k] for k in range(self.type.shape[0]))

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


class TypeMethods:
    def make_variable(self: Any, name: str | None = None) -> Variable:
        """A new input of this type, as calling the type gives."""
        return self(name)

    def clone(self: Any, dtype: Any = None, broadcastable: Any = None) -> TensorType:
        """This type, with another dtype or other broadcastable axes."""
        pattern = self.broadcastable if broadcastable is None else broadcastable
        return TensorType(self.dtype if dtype is None else dtype, pattern)

    def filter(self: Any, data: Any, strict: bool = False, allow_downcast: Any = None) -> Array:
        """`data` as an array of this type, by the rules for a function's argument."""
        return convert(data, self(), allow_downcast, strict)


class NodeMethods:
    __repr__: Any = describe_node

    def get_parents(self: Any) -> list[Variable]:
        """The node's inputs."""
        return list(self.inputs)

    @property
    def nin(self: Any) -> int:
        return len(self.inputs)

    @property
    def nout(self: Any) -> int:
        return len(self.outputs)


class ConstantMethods:
    is_settled = False  # its value has become part of an op, as an axis does, and cannot change
    narrowed_to: tuple[str, ...] = ()  # the integer dtypes that it has taken from its neighbours

    @property
    def value(self: Any) -> Array:
        """Theano's name for `data`."""
        return self.data


_plain_get_value, _plain_set_value = SharedVariable.get_value, SharedVariable.set_value


class SharedMethods:
    # The update of a function that is given no other. As in Theano, it is absent until it is set.
    default_update: Variable | None
    allow_downcast: bool | None = None  # whether `set_value` may lose precision
    strict = False  # whether `set_value` refuses all but arrays of this very dtype

    def _store(self: Any, value: Array) -> None:
        vars(self).setdefault("container", Container(value)).value = value

    storage: Any = property(
        lambda self: self.container.read(),
        _store,
        doc="The value itself, not a copy. It lies in a `container`, which twins have in common.",
    )

    def get_value(self: Any, borrow: bool = False, return_internal_type: bool = False) -> Array:
        """A copy of the value or, with `borrow`, the stored array itself. It is NumPy's."""
        return _plain_get_value(self, borrow)

    def set_value(self: Any, new_value: Any, borrow: bool = False) -> None:
        """Store a copy of `new_value` or, with `borrow`, that array itself."""
        _plain_set_value(self, convert(new_value, self, self.allow_downcast, self.strict), borrow)

    def zero(self, borrow: bool = False) -> None:
        """Set every entry to zero, in a new array."""
        self.storage = np.zeros_like(self.storage)
