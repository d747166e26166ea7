"""`zeros_like` and `ones_like`: a dense tensor in the shape of another, dense or sparse."""

from typing import Any

from minitheano.graph.elementwise import cast
from minitheano.graph.shapes import fill
from minitheano.graph.types import Operand
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.shapes.broadcasting import lengths_of
from minitheano.ops.shapes.creation import alloc
from minitheano.ops.sparse.types import is_sparse


def zeros_like(model: Operand, dtype: Any = None, opt: bool = False) -> Variable:
    """Zeros in the shape of `model`, and by default in its dtype.

    >>> T.zeros_like([3.0, 4.0]).eval()
    array([0., 0.])
    """
    return _full_like(as_variable(model), 0, dtype)


def ones_like(model: Operand, dtype: Any = None, opt: bool = False) -> Variable:
    """Ones in the shape of `model`, and by default in its dtype.

    >>> T.ones_like([3.0, 4.0]).eval()
    array([1., 1.])
    """
    return _full_like(as_variable(model), 1, dtype)


def _full_like(model: Variable, number: int, dtype: Any) -> Variable:
    value = cast(number, model.dtype if dtype is None else dtype)
    return alloc(value, *lengths_of(model)) if is_sparse(model) else fill(model, value)
