"""The variables of the full library: those of `graph/variables.py`, with Theano's further features.

No code needs to name these classes. `__init__.py` registers them in `graph/seams.py`, so wherever
any code makes a `Variable`, the object that it gets is a `TensorVariable`.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from functools import cached_property
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NoReturn

from minitheano.compiler.rewrites.guards import settled
from minitheano.extensions import numpy_calls
from minitheano.extensions.methods import Methods
from minitheano.graph import arithmetic
from minitheano.graph.elementwise import is_python_number
from minitheano.graph.node import Apply
from minitheano.graph.types import Array, Operand, TensorType
from minitheano.graph.variables import Constant, Variable
from minitheano.messages.describe import describe
from minitheano.messages.missing import missing_name
from minitheano.messages.origin import current_origin
from minitheano.messages.purpose import Purpose, building_for
from minitheano.ops.elementwise import identities, logic
from minitheano.ops.leaves.constants import constant
from minitheano.ops.linalg import products
from minitheano.ops.reductions import statistics
from minitheano.ops.shapes import indexing
from minitheano.ops.shapes.joining import stack
from minitheano.ops.sparse.functions import as_sparse_variable
from minitheano.ops.sparse.types import is_sparse
from minitheano.ops.sparse.variables import SparseVariable
from minitheano.transforms.helpers import variables_within

_serial_numbers = itertools.count()
as_latex: Callable[[Variable], str | None] | None = None  # `minitheano/__init__.py` sets this


class _Verdict:
    """The result of `v == 0` for a variable v. It acts as False in an `if`, but refuses arithmetic.

    On variables, == compares identities and builds no graph, which is an easy thing to forget. If
    it gave a plain False, `1 - (v == 0)` would silently be the number 1.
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
    """Make `__eq__` or `__ne__`. It tests identity, and gives a `_Verdict` against a number."""
    return lambda self, other: _Verdict(verdict) if is_python_number(other) else NotImplemented


class TensorVariable(Variable, Methods):
    """A symbolic tensor, with Theano's operators and methods."""

    weak = False  # whether Python numbers alone decided its dtype: see `ops/elementwise/dtypes.py`
    # If `grad` or `jacobian` returned this variable: the pair (cost, wrt) that it was called with.
    # Formulas use it to write the left-hand side. A copy of the variable does not inherit it.
    derivative_of: tuple[Variable, Variable] | None = None

    def __init__(
        self, type: TensorType, name: str | None = None, owner: Apply | None = None, index: int = 0
    ) -> None:
        super().__init__(type, name, owner, index)
        self.origin = owner.origin if owner else current_origin()

    @cached_property
    def tag(self) -> SimpleNamespace:
        """The user's own notes, such as `tag.test_value`."""
        return SimpleNamespace()

    @cached_property
    def scope(self) -> tuple[str, ...]:
        """The names of the `with name_scope(...)` blocks in which this variable was made."""
        return self.origin.scope

    @cached_property
    def auto_name(self) -> str:
        """A name that no other variable has."""
        return f"auto_{next(_serial_numbers)}"

    def sum(
        self, axis: Any = None, dtype: Any = None, keepdims: bool = False, acc_dtype: Any = None
    ) -> Variable:
        """The total along `axis`: see `T.sum`."""
        if dtype is None and acc_dtype is None:
            return super().sum(statistics.normalise_axes(axis, self), keepdims=keepdims)
        return statistics.sum(self, axis, dtype, keepdims, acc_dtype)

    def mean(
        self, axis: Any = None, dtype: Any = None, keepdims: bool = False, acc_dtype: Any = None
    ) -> Variable:
        """The average along `axis`: see `T.mean`."""
        if dtype is None and acc_dtype is None and self.type.is_float:
            return super().mean(statistics.normalise_axes(axis, self), keepdims=keepdims)
        return statistics.mean(self, axis, dtype, keepdims=keepdims, acc_dtype=acc_dtype)

    # How a variable is shown.

    @building_for(Purpose.OWN)
    def __repr__(self) -> str:
        """A short text for the variable: its name, or the top of its expression.

        A gradient may hold a formula twice, as written and in a form that cannot overflow (see
        `autodiff/shortcuts.py`). The text shows only the form that would run.
        """
        text = describe(self)
        return describe(settled([self])[0]) if "ifelse(" in text else text

    def _repr_latex_(self) -> str | None:
        """A notebook shows a variable as its formula."""
        return as_latex(self) if as_latex else None

    # Operators. Here `@` also takes stacks of matrices, and NumPy's functions build graphs.

    __eq__: Any = _comparison(False)
    __ne__: Any = _comparison(True)
    __hash__ = object.__hash__
    __array_ufunc__ = numpy_calls.on_ufunc
    __array_function__: Any = numpy_calls.on_function

    def __matmul__(self, other: Operand) -> Variable:
        return products.matmul(self, other)

    def __rmatmul__(self, other: Operand) -> Variable:
        return products.matmul(other, self)

    def __rand__(self, other: Operand) -> Variable:
        return arithmetic.and_(other, self)

    def __ror__(self, other: Operand) -> Variable:
        return arithmetic.or_(other, self)

    def __xor__(self, other: Operand) -> Variable:
        return logic.xor(self, other)

    def __rxor__(self, other: Operand) -> Variable:
        return logic.xor(other, self)

    def __pos__(self) -> Variable:
        return identities.identity(self)

    def __getitem__(self, subscript: Any) -> Variable:
        return super().__getitem__(indexing.as_in_theano(self, subscript))

    def __divmod__(self, other: Operand) -> tuple[Variable, Variable]:
        return self // other, self % other

    def __iter__(self) -> Iterator[Variable]:
        """Allows `rows, columns = x.shape`."""
        if self.ndim == 0 or self.type.shape[0] is None:
            raise TypeError(
                f"Cannot loop over {self}: its length is not known until it runs. "
                "Use an operation on the whole of it, such as T.sum in place of sum."
            )
        return (self[k] for k in range(self.type.shape[0]))

    # These work on an array but not on a variable. Each error says what to write instead.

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


class TensorConstant(Constant, TensorVariable):
    """A fixed value. `T.constant` makes one."""

    # True once its value has become a parameter of an op, such as an axis. It is then too late to
    # replace the constant, so the argument `givens` of `function` refuses to.
    is_settled = False
    # The smaller integer dtypes to which it has been cast. A replacement must fit them too.
    narrowed_to: tuple[str, ...] = ()

    @property
    def value(self) -> Array:
        """Theano's name for `data`."""
        return self.data


class SparseTensorVariable(SparseVariable, TensorVariable):
    """A `SparseVariable` that also has the methods of every tensor, such as `eval`."""


def make_variable(x: Any) -> Variable:
    """Turn a value, such as a number, an array or a sparse matrix, into a variable.

    A list that holds variables is stacked into one tensor.
    """
    if isinstance(x, dict):
        raise TypeError("Expected numbers, but got a dict. Write outputs, updates = scan(...).")
    if isinstance(x, list | tuple) and variables_within(x):
        return stack(x)
    if is_sparse(x):
        return as_sparse_variable(x)
    return constant(x)
