"""`givens`, `updates` and `clone`, which pair variables with expressions to take their places.

`givens={x: data[:10]}` makes a function read data[:10] wherever its graph has x. `clone` makes the
same kind of replacement in a copy of a graph. `updates={w: w - step}` gives w its next value.

The graph was built for the old variable's type. So the expression, which is called a *stand-in*
here, is converted to that type if that is safe, and is refused with a clear error if not.
"""

import copy
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from minitheano.compiler.compound import free_copy
from minitheano.graph.elementwise import Cast, cast, is_python_number
from minitheano.graph.node import Apply
from minitheano.graph.program import Program
from minitheano.graph.traverse import ancestors, substitute
from minitheano.graph.types import Operand
from minitheano.graph.variables import Constant, SharedVariable, Variable, as_variable
from minitheano.messages.purpose import Purpose, building_for
from minitheano.ops.elementwise.dtypes import is_mask
from minitheano.ops.leaves.constants import fits, note_narrowing
from minitheano.ops.leaves.shared import convert
from minitheano.ops.random.state import next_states
from minitheano.ops.shapes.broadcasting import patternbroadcast
from minitheano.ops.sparse.seams import sparse_stand_in
from minitheano.ops.sparse.types import is_sparse
from minitheano.ops.traits import made_from


def _as_dict(given: Any, argument: str) -> dict[Variable, Operand]:
    """`given` is a dict, a sequence of pairs, or None. Its keys must be distinct variables."""
    usage = f"{argument} takes a dict or a list of (variable, expression) pairs"
    if isinstance(given, Variable):
        raise TypeError(f"{usage}, but got the lone variable {given}.")
    checked = {}
    for pair in given.items() if isinstance(given, Mapping) else () if given is None else given:
        if not isinstance(pair, list | tuple) or len(pair) != 2:
            raise ValueError(f"{usage}, but {pair} is not a pair.")
        key, value = pair
        if not isinstance(key, Variable):
            raise TypeError(f"{usage}, but a key is of type {type(key).__name__}.")
        if key in checked:
            raise ValueError(f"{key} appears twice in {argument}. Combine the two entries.")
        checked[key] = value
    return checked


def stand_in(new: Operand, old: Variable, role: str) -> Variable:
    """`new`, with the type of `old`. `role` says what `new` is, for the error message."""
    if is_sparse(new) or is_sparse(old):
        return sparse_stand_in(new, old, role)
    if isinstance(new, Constant) and new.weak:  # a constant that was made from a Python number
        convert(new.data.item(), free_copy(old))  # which refuses a number that `old` cannot hold
        note_narrowing(new, [old.dtype])
        new = cast(new, old.dtype)  # a cast keeps the constant in the graph, for `givens` to find
    if is_python_number(new) or isinstance(new, bool | np.ndarray | np.generic):
        new = Constant(convert(new, free_copy(old)))
    variable = as_variable(new)
    if old.dtype == "float32" and variable.dtype == "float64" and is_mask(variable):
        variable = cast(variable, "float32")  # its values are 0, 1 or others that float32 holds
    if (variable.dtype, variable.ndim) != (old.dtype, old.ndim):
        fix = f"Convert it with T.cast(..., {old.dtype!r})." if variable.ndim == old.ndim else ""
        raise TypeError(
            f"The {role} {old} must have its type, {old.type}, but {variable} is {variable.type}. "
            + (fix or "Give the two the same number of axes.")
        )
    return patternbroadcast(variable, old.broadcastable)


def _loose_stand_in(new: Operand, old: Variable, role: str) -> Variable:
    """Like `stand_in`, but `new` may keep a dtype of its own.

    Integers in place of floats are converted, because the graph was built for floats: its mean of
    1 and 2 must still be 1.5.
    """
    variable = as_variable(new)
    if variable.ndim != old.ndim or is_sparse(variable) or is_sparse(old):
        return stand_in(variable, old, role)  # which explains any fault
    is_narrower = old.type.is_float and not variable.type.is_float
    return cast(variable, old.dtype) if is_narrower else variable


def as_updates(updates: Any) -> dict[SharedVariable, Variable]:
    checked = {}
    for target, value in _as_dict(updates, "updates").items():
        if not isinstance(target, SharedVariable):
            raise TypeError(f"Only a shared variable can be updated, and {target} is not one.")
        checked[target] = stand_in(value, target, "update of")
    return checked


def default_updates(
    variables: Iterable[Variable], nodes: Iterable[Apply]
) -> dict[SharedVariable, Variable]:
    """The default update of each of the `variables` that has one, in the graph of these `nodes`.

    A *default update* is an update that a shared variable carries with it, and that a function
    makes without being asked. The state of a random generator has one, so each call draws anew.
    """
    drawn = next_states(nodes)  # what each random state becomes, after the draws in this graph
    return {
        v: stand_in(drawn.get(v, v.default_update), v, "default update of")
        for v in variables
        if isinstance(v, SharedVariable) and vars(v).get("default_update") is not None
    }


def as_replacements(given: Any, argument: str, strict: bool = True) -> dict[Variable, Variable]:
    """What to substitute for what. Unless `strict`, a replacement may have another dtype."""
    fit = stand_in if strict else _loose_stand_in
    replacements = {}
    for old, new in _as_dict(given, argument).items():
        if isinstance(old, Constant) and old.is_settled:
            raise ValueError(
                f"{argument} cannot replace the constant {old}: it was used as an axis, a stride "
                "or the like, which is fixed while the graph is built. Build the expression again."
            )
        replacements[old] = fit(new, old, "replacement for")
        if isinstance(old, Constant):
            _check_range(replacements[old], old)
    return replacements


def _check_range(new: Variable, old: Constant) -> None:
    """Refuse a replacement for a constant if its values could overflow.

    If x has the dtype int8, then in `x + T.constant(3)` the constant is cast to int8, and so is
    whatever replaces it. The constant lists such dtypes in `narrowed_to`.
    """
    sources = [new, *made_from(new, Cast)]
    for dtype in old.narrowed_to:
        if isinstance(new, Constant) and fits(new.data.item(), dtype):
            note_narrowing(new, [dtype])
        elif not any(np.can_cast(v.dtype, dtype) for v in sources):
            raise TypeError(
                f"The constant {old} has taken the dtype {dtype} from its neighbour, and {new} may "
                "not fit that. Make the constant with T.constant(..., dtype='int64')."
            )


def chained(givens: dict[Variable, Variable]) -> dict[Variable, Variable]:
    """As in Theano, each pair of `givens` is also applied to the expressions after it.

    So [(a, b), (c, a + 1)] replaces c by b + 1. But if an expression uses a later key, as in the
    swap [(a, b), (b, a)], the givens are left as they are, and all apply at once.
    """
    later = set(givens)
    in_order: dict[Variable, Variable] = {}
    for old, new in givens.items():
        later.remove(old)
        if not later.isdisjoint(ancestors([new])):
            return givens
        (in_order[old],) = substitute([new], in_order)
    return in_order


@building_for(Purpose.CLONE)
def clone(
    output: Any,
    replace: Any = None,
    strict: bool = True,
    share_inputs: bool = True,
    copy_inputs: bool | None = None,
) -> Any:
    """The expression `output` (or a list of them), with some variables replaced, all at once.

    With `share_inputs=False`, the clone gets new inputs. It also gets new shared variables, which
    always hold the same values as the old ones. `copy_inputs` is an older name for `share_inputs`.

    >>> x, y = T.dscalars("x", "y")
    >>> theano.clone(x + 1, replace={x: 2 * y}).eval({y: 3})
    array(7.)
    """
    outputs = [output] if isinstance(output, Variable) else list(output)
    replacements = as_replacements(replace, "replace", strict)
    if share_inputs if copy_inputs is None else copy_inputs:
        clones = substitute(outputs, replacements)
    else:
        inputs = {v: v.type(v.name) for v in Program([], outputs, {}).free_variables()}
        clones = substitute(outputs, inputs | replacements)
        clones = substitute(clones, {v: twin(v) for v in Program([], clones, {}).shared})
    return clones[0] if isinstance(output, Variable) else clones


def twin(variable: SharedVariable) -> SharedVariable:
    """Another variable that always has the same value, but has no default update as yet."""
    other = copy.copy(variable)  # a shallow copy has the same container
    other.tag = copy.copy(variable.tag)
    vars(other).pop("default_update", None)
    return other
