"""`theano.shared`, which makes a variable that keeps its value between calls, such as a weight.

It extends the function of the same name in `graph/values.py`. It also accepts a sparse matrix or a
NumPy random generator, and has Theano's options for how strictly a new value must fit.
"""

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
    """A variable that keeps `value` between calls. Its lengths may change, but not its `ndim`.

    By default, `set_value` converts a new value to the variable's dtype only if no precision is
    lost. With `allow_downcast` it always converts, and with `strict` it never does. `target` names
    one of Theano's devices, and makes no difference to the value.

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
        convert(variable.storage, variable)  # raises unless each broadcastable axis has length 1
    variable.strict, variable.allow_downcast = strict, allow_downcast
    return variable


def convert(
    value: Any, variable: Variable, allow_downcast: bool | None = None, strict: bool = False
) -> Array:
    """`value` as an array of the type of `variable`. `TensorType.convert` explains the options."""
    return variable.type.convert(value, variable, allow_downcast, strict)
