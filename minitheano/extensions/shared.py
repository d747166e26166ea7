"""The shared variables of the full library: those of `graph/`, with Theano's options and methods.

`__init__.py` tells the small library to use these classes in place of its own, so `theano.shared`
makes instances of them.
"""

from contextlib import nullcontext
from typing import Any

import numpy as np

from minitheano.extensions.variables import TensorVariable
from minitheano.graph import variables as plain
from minitheano.graph.types import Array
from minitheano.graph.variables import Variable
from minitheano.ops.leaves.container import Container, update_locks
from minitheano.ops.leaves.shared import convert
from minitheano.ops.random.state import RandomStateVariable
from minitheano.ops.sparse.variables import SparseSharedVariable


class TensorSharedVariable(plain.SharedVariable, TensorVariable):
    """A value that lives between calls, such as a model's weights. `theano.shared` makes one."""

    # The update that a function applies to this variable unless it is given another. As in Theano,
    # the attribute does not exist until it is set.
    default_update: Variable | None
    allow_downcast: bool | None = None  # whether `set_value` may lose precision
    strict = False  # whether `set_value` refuses all but arrays of this very dtype

    @property
    def storage(self) -> Array:
        """The value itself, not a copy. It is kept in a `Container`, which variables can share."""
        return self.container.read()

    @storage.setter
    def storage(self, value: Array) -> None:
        container = vars(self).setdefault("container", Container(value))
        # Another thread may be computing an update from the old value. Wait for that call to end,
        # or its update would be written over the new value, or into it.
        with update_locks.get(container, nullcontext()):
            container.value = value

    def get_value(self, borrow: bool = False, return_internal_type: bool = False) -> Array:
        """A copy of the value as a NumPy array or, with `borrow`, the stored array itself."""
        return super().get_value(borrow)

    def set_value(self, new_value: Any, borrow: bool = False) -> None:
        """Store a copy of `new_value` or, with `borrow`, that array itself."""
        super().set_value(convert(new_value, self, self.allow_downcast, self.strict), borrow)

    def zero(self, borrow: bool = False) -> None:
        """Set every entry to zero, in a new array."""
        self.storage = np.zeros_like(self.storage)


class RandomStateSharedVariable(RandomStateVariable, TensorSharedVariable):
    """A `RandomStateVariable` that also has the methods of every shared tensor."""


class SparseTensorSharedVariable(SparseSharedVariable, TensorSharedVariable):
    """A `SparseSharedVariable` that also has the methods of every shared tensor."""
