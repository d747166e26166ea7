"""The three places where code that was written for dense variables must know about sparse ones.

They are applying an operator (`apply_to_any`), building a node (`check_sparsity`), and replacing or
updating a variable (`sparse_stand_in`). Keeping them here lets all other ops ignore sparsity.
"""

from collections.abc import Callable, Sequence

from minitheano.graph import arithmetic
from minitheano.graph.elementwise import Elementwise
from minitheano.graph.node import Apply
from minitheano.graph.op import Op
from minitheano.graph.types import Operand
from minitheano.graph.variables import Variable, as_variable
from minitheano.ops.elementwise.dtypes import apply_elementwise
from minitheano.ops.sparse import functions
from minitheano.ops.sparse.ops import SparseOp, stored_as
from minitheano.ops.sparse.types import SparseType, format_of, is_sparse
from minitheano.ops.sparse.variables import SparseVariable
from minitheano.ops.traits import is_trusted, traits

_OPERATORS: dict[Op, Callable[..., Variable]] = {
    arithmetic.plus: functions.add,
    arithmetic.sub: functions.sub,
    arithmetic.times: functions.mul,
    arithmetic.neg: functions.neg,
}


def apply_to_any(op: Elementwise, operands: Sequence[Operand]) -> Variable:
    """`op(*operands)`, so that `+`, `-` and `*` work with a sparse matrix on either side."""
    if any(map(is_sparse, operands)) and op in _OPERATORS:
        return _OPERATORS[op](*operands)
    return apply_elementwise(op, operands)


def check_sparsity(node: Apply) -> None:
    """Called for each new node. It refuses a sparse operand for an op that needs dense ones.

    It also gives the result of a sparse op its `SparseType`, because an op's `infer` can state only
    a dtype and a shape.
    """
    op = node.op
    if isinstance(op, SparseOp):
        if op.format:
            node.outputs = (SparseVariable(SparseType(op.format, node.output.dtype), None, node),)
        return
    for operand in node.inputs:
        if isinstance(operand.type, SparseType) and not _takes_sparse(op):
            raise TypeError(
                f"{op.name} takes dense operands, but {operand} is sparse. Use a function of "
                "theano.sparse, or convert it with theano.sparse.dense_from_sparse."
            )


def _takes_sparse(op: Op) -> bool:
    """Whether `op` may get a sparse operand. A user's own op may, since its needs are unknown."""
    if traits(op).takes_sparse:
        return True
    return not (is_trusted(op) or isinstance(op, Elementwise))


def sparse_stand_in(new: Operand, old: Variable, role: str) -> Variable:
    """Check that `new` can replace or update `old`, if either is sparse, and match its format.

    `role` says in the error message what `new` is to `old`, such as its update.
    """
    variable = as_variable(new)
    if is_sparse(variable) != is_sparse(old) or variable.dtype != old.dtype:
        raise TypeError(
            f"The {role} {old} must have its type, {old.type}, but {variable} is {variable.type}. "
            "Convert it with theano.sparse's cast, csr_from_dense or dense_from_sparse."
        )
    return stored_as(variable, format_of(old))
