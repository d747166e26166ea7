"""Shared variables, and Theano's options for how strictly a value must fit its variable."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from minitheano.graph import values
from minitheano.graph.types import Array, TensorType
from minitheano.graph.variables import SharedVariable, Variable
from minitheano.ops.leaves.constants import as_wide_numbers
from minitheano.ops.random.state import RandomStateVariable, packed_state
from minitheano.ops.sparse.types import is_sparse
from minitheano.ops.sparse.variables import sparse_shared


def shared(
    value: Any,
    name: str | None = None,
    strict: bool = False,
    allow_downcast: bool | None = None,
    borrow: bool = False,
    broadcastable: Sequence[bool] | None = None,
    target: str = "cpu",
) -> SharedVariable:
    """A variable that keeps `value` between calls. Its shape may change later, but not its rank.

    `set_value` converts a value if nothing is lost by that. With `allow_downcast` it always does,
    and with `strict` it never does. `target` names one of Theano's devices: the value is the same
    wherever it is kept.

    >>> w = theano.shared(np.zeros(2))
    >>> w.set_value([1.0, 2.0])
    >>> (2 * w).eval()
    array([2., 4.])
    """
    if isinstance(value, np.random.RandomState):
        state = RandomStateVariable(packed_state(value))
        state.name = name
        state.set_value(value, borrow)
        return state
    if is_sparse(value) and not isinstance(value, Variable):
        return sparse_shared(value, name, strict, allow_downcast, borrow)
    variable = values.shared(as_wide_numbers(value, name or "a shared variable"), name, borrow)
    if broadcastable is not None:
        variable.type = TensorType(variable.dtype, broadcastable)
        convert(variable.storage, variable)  # which refuses a value that does not fit the pattern
    variable.strict, variable.allow_downcast = strict, allow_downcast
    return variable


def convert(
    value: Any, variable: Variable, allow_downcast: bool | None = None, strict: bool = False
) -> Array:
    """`value` as an array that fits `variable`. By default, a Python float will do for floatX."""
    return variable.type.convert(value, variable, allow_downcast, strict)
