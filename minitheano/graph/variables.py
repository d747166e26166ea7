"""The values of a graph.

A variable is one of four things: an *input*, which gets its value when a function is called;
a *constant*; a *shared* variable, which keeps its value between calls; or the *output* of a
node, its `owner`. Variables compare by identity, so they serve as dictionary keys.
"""

from __future__ import annotations

from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np

from minitheano.graph.convert import convert
from minitheano.graph.describe import describe
from minitheano.graph.origin import current_scope
from minitheano.graph.types import Array, TensorType

if TYPE_CHECKING:
    from minitheano.graph.node import Apply
    from minitheano.methods import Methods
else:

    class Methods:
        """`minitheano.methods` fills this with `+`, `.sum()`, `.eval()` and the rest."""


class Variable(Methods):
    weak = False  # whether Python numbers alone decided its dtype: see `ops/casting.py`

    def __init__(
        self, type: TensorType, name: str | None = None, owner: Apply | None = None, index: int = 0
    ) -> None:
        self.type = type
        self.name = name
        self.owner = owner
        self.index = index  # which of the owner's outputs this is
        self.scope = owner.origin.scope if owner else current_scope()
        self.tag = SimpleNamespace()  # the user's own notes

    @property
    def dtype(self) -> str:
        return self.type.dtype

    @property
    def ndim(self) -> int:
        return self.type.ndim

    @property
    def broadcastable(self) -> tuple[bool, ...]:
        return self.type.broadcastable

    def __repr__(self) -> str:
        return describe(self)


class Constant(Variable):
    """A fixed value. A `weak` one came from a Python number, and adopts its neighbour's dtype."""

    is_literal = False  # written inside an expression, as the 2 of x ** 2, so nobody holds it
    is_settled = False  # its value has become part of an op, as an axis does, and cannot change

    def __init__(
        self,
        data: Array,
        name: str | None = None,
        *,
        weak: bool = False,
        type: TensorType | None = None,
    ) -> None:
        self.data = np.array(data)
        self.data.flags.writeable = False
        self.weak = weak
        super().__init__(type or TensorType(self.data.dtype, shape=self.data.shape), name)

    @property
    def value(self) -> Array:
        return self.data


class Container:
    """The cell in which a shared variable keeps its value. An update puts a new value in it."""

    def __init__(self, value: Array) -> None:
        self.value = value


class SharedVariable(Variable):
    """A value that lives between calls, such as a model's weights.

    Two variables that have the same `container` are *twins*: they always have the same value.
    """

    default_update: Variable | None = None  # the update of a function that is given no other

    def __init__(
        self,
        type: TensorType,
        storage: Array,
        name: str | None = None,
        allow_downcast: bool | None = None,
    ) -> None:
        super().__init__(type, name)
        self.container = Container(storage)
        self.allow_downcast = allow_downcast
        self.strict = False  # whether `set_value` refuses all but arrays of this very dtype
        self.default_update = None

    @property
    def storage(self) -> Array:
        """The value itself, not a copy."""
        return self.container.value

    @storage.setter
    def storage(self, value: Array) -> None:
        self.container.value = value

    def get_value(self, borrow: bool = False, return_internal_type: bool = False) -> Array:
        """A copy of the value or, with `borrow`, the storage itself."""
        return self.storage if borrow else self.storage.copy()

    def set_value(self, new_value: Any, borrow: bool = False) -> None:
        """Store a copy of `new_value` or, with `borrow`, the array itself."""
        array = convert(new_value, self, self.allow_downcast, self.strict)
        self.storage = array if borrow else array.copy()

    def zero(self, borrow: bool = False) -> None:
        self.storage = np.zeros_like(self.storage)
