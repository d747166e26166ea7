"""Theano's functions that answer questions about a graph, such as "which inputs does it read?".

Libraries built on Theano, such as Lasagne and Blocks, call these. Each keeps Theano's name and
arguments, and most are a thin layer over `graph/traverse.py`.
"""

import copy
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from minitheano.compiler.evaluate import evaluate
from minitheano.graph import traverse
from minitheano.graph.extents import static_length
from minitheano.graph.node import Apply
from minitheano.graph.shapes import Fill
from minitheano.graph.traverse import leaves
from minitheano.graph.types import Array, Operand, dtype_name
from minitheano.graph.variables import Constant, Variable, as_variable
from minitheano.messages.errors import NotScalarConstantError
from minitheano.messages.origin import node_like
from minitheano.ops.leaves.constants import known_axis
from minitheano.ops.shapes.broadcasting import Length
from minitheano.ops.shapes.lengths import extent_of
from minitheano.ops.shapes.reshaping import as_tensor_variable
from minitheano.ops.traits import traits


def ancestors(
    variable_list: Iterable[Variable], blockers: Iterable[Variable] | None = None
) -> list[Variable]:
    """The variables and all that they depend on. The search does not go past the `blockers`.

    Libraries list a model's parameters in this order, so it must be Theano's order. The search is
    depth first. It starts with the last of the variables, and takes a node's inputs left to right.
    """
    stop, pending = set(blockers or ()), list(variable_list)
    found: dict[Variable, None] = {}
    while pending:
        variable = pending.pop()
        if variable not in found and variable.owner and variable not in stop:
            pending += variable.owner.inputs[::-1]
        found[variable] = None
    return list(found)


def inputs(
    variable_list: Iterable[Variable], blockers: Iterable[Variable] | None = None
) -> list[Variable]:
    """The inputs, constants and shared variables that the variables depend on.

    >>> x = T.dscalar("x")
    >>> theano.gof.graph.inputs([T.exp(x)]) == [x]
    True
    """
    return [variable for variable in ancestors(variable_list, blockers) if variable.owner is None]


def io_toposort(inputs: Iterable[Variable], outputs: Iterable[Variable]) -> list[Apply]:
    """The nodes between `inputs` and `outputs`, each after those whose results it reads."""
    return traverse.topological_order(outputs, stop=set(inputs))


def variables(i: Iterable[Variable], o: Iterable[Variable]) -> list[Variable]:
    """The variables from the inputs `i` to the outputs `o`, and any unused outputs of the nodes."""
    stop, outputs = set(i), list(o)
    siblings = [v for node in io_toposort(stop, outputs) for v in node.outputs]
    return list(dict.fromkeys([*ancestors(outputs, stop), *siblings]))


def orphans(i: Sequence[Variable], o: Iterable[Variable]) -> list[Variable]:
    """The constants, shared variables and inputs that `o` depends on, apart from those in `i`."""
    return [variable for variable in inputs(o, i) if variable not in i]


def ops(i: Iterable[Variable], o: Iterable[Variable]) -> set[Apply]:
    """The nodes between the inputs `i` and the outputs `o`."""
    return set(io_toposort(i, o))


def clone(
    i: Sequence[Variable],
    o: Sequence[Variable],
    copy_inputs: bool = True,
    copy_orphans: bool | None = None,
) -> tuple[list[Variable], list[Variable]]:
    """A copy of every node between `i` and `o`. Gives the copy's inputs and outputs."""
    new = {variable: variable.clone() if copy_inputs else variable for variable in i}
    if copy_inputs if copy_orphans is None else copy_orphans:
        new |= {variable: variable.clone() for variable in orphans(i, o)}
    for node in io_toposort(i, o):
        operands = [new.get(variable, variable) for variable in node.inputs]
        duplicate = node_like(node, node.op, operands)
        for old, output in zip(node.outputs, duplicate.outputs, strict=True):
            output.tag = copy.copy(old.tag)
            new.setdefault(old, output)
    return [new[variable] for variable in i], [new.get(variable, variable) for variable in o]


def shape_i(var: Variable, i: int, fgraph: Any = None) -> Variable:
    """The length of axis `i`. `fgraph` is a part of Theano's optimiser, and changes nothing."""
    return Length(known_axis(i, var.ndim, var))(var)


def as_index_variable(idx: Any) -> Any:
    """Integers as a variable to index with. None and a slice are returned as they are.

    >>> T.arange(5, 9)[T.as_index_variable([3, 0])].eval()
    array([8, 5])
    """
    if idx is None or isinstance(idx, slice):
        return idx
    index = as_tensor_variable(idx)
    if index.dtype.startswith("float"):
        raise TypeError(f"An index holds integers or booleans, but {index} is {index.dtype}.")
    return index


def equal_computations(xs: Sequence[Variable], ys: Sequence[Variable]) -> bool:
    """Whether the two lists apply the same ops to the same inputs, in the same way."""
    # `same` maps each variable to the first variable that is computed in the same way.
    first_like: dict[Any, Variable] = {}
    same: dict[Variable, Variable] = {}
    for v in traverse.ancestors([*xs, *ys]):
        content: Any = (v.type, v.data.tobytes()) if isinstance(v, Constant) else v
        if v.owner:
            content = (v.owner.op, v.index, *(same[operand] for operand in v.owner.inputs))
        same[v] = first_like.setdefault(content, v)
    return [same[x] for x in xs] == [same[y] for y in ys]


def is_same_graph(var1: Variable, var2: Variable, givens: Any = None, debug: bool = False) -> bool:
    """Whether the two are computed alike, once each key of `givens` is replaced by its value.

    >>> x, y = T.dscalars("x", "y")
    >>> theano.gof.graph.is_same_graph(x + 1, y + 1, givens={x: y})
    True
    """
    first, second = traverse.substitute([var1, var2], dict(givens or ()))
    return equal_computations([first], [second])


def upcast(dtype: Any, *dtypes: Any) -> str:
    """The dtype that holds the values of all of these.

    >>> theano.scalar.upcast("int32", "float32")
    'float64'
    """
    return dtype_name(np.result_type(*map(dtype_name, (dtype, *dtypes))))


def get_vector_length(v: Variable | Sequence[Any]) -> int:
    """The length of a vector, if it is known while the graph is built.

    >>> T.get_vector_length(T.matrix().shape)
    2
    """
    shape = v.type.shape if isinstance(v, Variable) else (len(v),)
    if len(shape) != 1 or shape[0] is None:
        raise ValueError(f"{v} is not a vector whose length is known before it runs.")
    return shape[0]


def get_scalar_constant_value(
    orig_v: Operand,
    elemwise: bool = True,
    only_process_constants: bool = False,
    max_recur: int = 10,
) -> Array:
    """The number that every entry of the variable has, whatever the inputs are.

    Raises NotScalarConstantError if the graph does not show such a number. The search goes back
    through at most `max_recur` ops, and through arithmetic only if `elemwise` is true.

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
