"""Theano's way to ask whether a variable is one fixed number."""

import numpy as np

from minitheano.compiler.evaluate import evaluate
from minitheano.graph.extents import static_length
from minitheano.graph.shapes import Fill
from minitheano.graph.traverse import leaves
from minitheano.graph.types import Array, Operand
from minitheano.graph.variables import Constant, as_variable
from minitheano.messages.errors import NotScalarConstantError
from minitheano.ops.shapes.lengths import extent_of
from minitheano.ops.traits import traits


def get_scalar_constant_value(
    orig_v: Operand,
    elemwise: bool = True,
    only_process_constants: bool = False,
    max_recur: int = 10,
) -> Array:
    """The number that every entry of the variable has, whatever the inputs are.

    It raises NotScalarConstantError if the graph does not show one. It looks through `max_recur`
    ops at most, and through arithmetic only with `elemwise`.

    >>> T.get_scalar_constant_value(2 * T.ones_like(T.dmatrix()))
    array(2.)
    """
    if orig_v is None:
        raise NotScalarConstantError("None is not a number.")
    v = as_variable(orig_v)
    if isinstance(v, Constant) and len(distinct := np.unique(v.data)) == 1:
        return np.asarray(distinct[0])
    if v.owner and max_recur > 0 and not only_process_constants:
        op, operands = v.owner.op, v.owner.inputs
        if (length := static_length(extent_of(v))) is not None:
            return np.asarray(length, v.dtype)
        if v.ndim == 0 and elemwise and all(isinstance(x, Constant) for x in leaves([v])):
            return np.asarray(evaluate([v], {})[v])
        if isinstance(op, Fill) or traits(op).rearranges:
            source = operands[1 if isinstance(op, Fill) else 0]
            return get_scalar_constant_value(source, elemwise, max_recur=max_recur - 1)
        if elemwise and traits(op).is_elementwise:
            values = [get_scalar_constant_value(x, max_recur=max_recur - 1) for x in operands]
            return np.asarray(op.compute(*values))
    raise NotScalarConstantError(f"{v} is not one fixed number.")
