"""`ifelse`: choose between whole tensors, and compute only the chosen ones."""

from typing import Any

import numpy as np

from minitheano.control.branches.op import IfElse
from minitheano.graph.elementwise import cast
from minitheano.graph.types import Operand
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.elementwise.dtypes import promote
from minitheano.ops.shapes.broadcasting import patternbroadcast


def ifelse(condition: Operand, then_branch: Any, else_branch: Any, name: str | None = None) -> Any:
    """`then_branch` if the scalar `condition` is true, else `else_branch`. Both may be lists.

    >>> x = T.dscalar("x")
    >>> theano.ifelse.ifelse(x > 0, T.sqrt(x), -x).eval({x: -4})
    array(4.)
    """
    condition = as_variable(condition)
    if condition.ndim != 0:
        raise TypeError(
            f"ifelse needs a scalar condition, but {condition} is {condition.type}. "
            "To choose entry by entry, use T.switch."
        )
    thens, elses = (b if isinstance(b, list | tuple) else [b] for b in (then_branch, else_branch))
    if len(thens) != len(elses):
        raise ValueError(
            f"One branch of ifelse has {len(thens)} values, and the other {len(elses)}."
        )
    chosen = [IfElse()(condition, *_alike(*pair)) for pair in zip(thens, elses, strict=True)]
    if isinstance(then_branch, list | tuple):
        return tuple(chosen) if isinstance(then_branch, tuple) else chosen
    chosen[0].name = name
    return chosen[0]


def _alike(if_true: Operand, if_false: Operand) -> list[Variable]:
    a, b = promote([if_true, if_false])
    if a.ndim != b.ndim:
        raise TypeError(
            f"The branches of ifelse need the same number of axes, but {a} is {a.type} "
            f"and {b} is {b.type}."
        )
    pattern = [x and y for x, y in zip(a.broadcastable, b.broadcastable, strict=True)]
    return [patternbroadcast(cast(v, np.result_type(a.dtype, b.dtype)), pattern) for v in (a, b)]
