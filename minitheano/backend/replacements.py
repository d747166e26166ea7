"""`givens`, `updates` and `clone`: pairs of a variable and what is to stand in for it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from minitheano.backend.compound import free_copy
from minitheano.graph.convert import convert
from minitheano.graph.traverse import ancestors, leaves, substitute
from minitheano.graph.variables import Constant, SharedVariable, Variable
from minitheano.ops.leaves import Operand, as_variable, is_python_number
from minitheano.ops.shapes import patternbroadcast


def as_pairs(given: Any, argument: str) -> list[tuple[Variable, Operand]]:
    """The items of a dict or of a sequence of pairs, whose keys are distinct variables."""
    usage = f"{argument} takes a dict or a list of (variable, expression) pairs"
    if isinstance(given, Variable):
        raise TypeError(f"{usage}, but got the lone variable {given}.")
    pairs = list(given.items() if isinstance(given, Mapping) else () if given is None else given)
    seen = set()
    for pair in pairs:
        if not isinstance(pair, list | tuple) or len(pair) != 2:
            raise ValueError(f"{usage}, but {pair} is not a pair.")
        if not isinstance(pair[0], Variable):
            raise TypeError(f"{usage}, but a key is of type {type(pair[0]).__name__}.")
        if pair[0] in seen:
            raise ValueError(f"{pair[0]} appears twice in {argument}. Combine the two entries.")
        seen.add(pair[0])
    return [(key, value) for key, value in pairs]


def stand_in(new: Operand, old: Variable, role: str) -> Variable:
    """`new`, with the type of `old`. `role` says what `new` is, for the error message."""
    if isinstance(new, Constant) and new.weak:
        new = new.data.item()
    if is_python_number(new) or isinstance(new, np.ndarray | np.generic):
        new = Constant(convert(new, free_copy(old)))
    variable = as_variable(new)
    if (variable.dtype, variable.ndim) != (old.dtype, old.ndim):
        fix = f"Convert it with T.cast(..., {old.dtype!r})." if variable.ndim == old.ndim else ""
        raise TypeError(
            f"The {role} {old} must have its type, {old.type}, but {variable} is {variable.type}. "
            + (fix or "Give the two the same number of axes.")
        )
    return patternbroadcast(variable, old.broadcastable)


def as_updates(updates: Any) -> dict[SharedVariable, Variable]:
    checked = {}
    for target, value in as_pairs(updates, "updates"):
        if not isinstance(target, SharedVariable):
            raise TypeError(f"Only a shared variable can be updated, and {target} is not one.")
        checked[target] = stand_in(value, target, "update of")
    return checked


def as_replacements(given: Any, argument: str, strict: bool = True) -> dict[Variable, Variable]:
    """What to substitute for what. Unless `strict`, a replacement may have another type."""
    return {
        old: stand_in(new, old, "replacement for") if strict else as_variable(new)
        for old, new in as_pairs(given, argument)
    }


def chained(givens: dict[Variable, Variable]) -> dict[Variable, Variable]:
    """As in Theano, a given may use the keys before it, which are then replaced in it too.

    If one uses a later key, as a swap does, there is no such order, and all are taken as they are.
    """
    later = set(givens)
    in_order: dict[Variable, Variable] = {}
    for old, new in givens.items():
        later.remove(old)
        if not later.isdisjoint(ancestors([new])):
            return givens
        (in_order[old],) = substitute([new], in_order)
    return in_order


def clone(output: Any, replace: Any = None, strict: bool = True, share_inputs: bool = True) -> Any:
    """The expression `output` (or a list of them), with some variables replaced, all at once."""
    outputs = [output] if isinstance(output, Variable) else list(output)
    replacements = as_replacements(replace, "replace", strict)
    if not share_inputs:
        inputs = [leaf for leaf in leaves(outputs) if type(leaf) is Variable]
        replacements = {leaf: leaf.type(leaf.name) for leaf in inputs} | replacements
    clones = substitute(outputs, replacements)
    return clones[0] if isinstance(output, Variable) else clones
