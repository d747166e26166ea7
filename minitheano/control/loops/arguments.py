"""Read the arguments of `scan`, and what its step returns.

Theano accepts each of these in several forms. A sequence, for example, may be a variable, or a dict
with taps, alone or in a list. The functions here bring them into one form for lowering.py.

*Taps* are the offsets at which step t reads: with the taps [-1, 0], it gets x[t - 1] and x[t].
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from minitheano.compiler.replacements import as_updates
from minitheano.graph.node import Apply
from minitheano.graph.types import Operand
from minitheano.graph.variables import SharedVariable, Variable, as_variable
from minitheano.messages.purpose import collecting_nodes
from minitheano.ops.arguments import listed, with_ndim


class until:
    """A step returns `until(condition)`, after its other results, to end the loop early.

    The first step at which `condition` holds is the last to run, and its outputs are kept.

    >>> double = lambda x: (2 * x, theano.scan_module.until(2 * x > 5))
    >>> theano.scan(double, outputs_info=T.ones(()), n_steps=100)[0].eval()
    array([2., 4., 8.])
    """

    def __init__(self, condition: Operand) -> None:
        self.condition = with_ndim(condition, 0, "until needs a scalar")


class Updates(dict[SharedVariable, Variable]):
    """A dict from shared variables to their new values. As in Theano, `+` joins two of them."""

    def __add__(self, other: Any) -> Updates:
        joined = Updates(self)
        for shared, value in dict(other).items():
            if joined.setdefault(shared, value) is not value:
                raise KeyError(f"{shared} has two different updates.")
        return joined

    def __radd__(self, other: Any) -> Updates:
        return Updates(other) + self


def as_list(given: Any) -> list[Any]:
    """None becomes [], a list or a tuple becomes a list, and anything else becomes [given]."""
    return [] if given is None else listed(given)


def sequence_taps(given: Any, go_backwards: bool) -> list[Variable]:
    """One slice of the sequence for each tap, such that step t reads entry t of every slice.

    For x with the taps [-1, 0], the slices are x[:-1] and x[1:].
    """
    given = given if isinstance(given, Mapping) else {"input": given}
    whole, taps = as_variable(given["input"]), as_list(given.get("taps")) or [0]
    if whole.ndim == 0:
        raise TypeError(f"A sequence needs an axis to loop over, but {whole} is a scalar.")
    earliest, latest = min(0, *taps), max(0, *taps)
    shifted = []
    for tap in taps:
        part = whole if taps == [0] else whole[tap - earliest : tap - latest or None]
        shifted.append(part[::-1] if go_backwards else part)
    return shifted


def state_taps(info: Any) -> tuple[Variable, list[int]] | None:
    """The initial value and the taps in an entry of `outputs_info`, or None if it has none."""
    info = info if isinstance(info, Mapping) else {"initial": info}
    initial, taps = info.get("initial"), as_list(info.get("taps"))
    if initial is None and taps:
        raise ValueError(f"An entry of outputs_info has the taps {taps}, but no 'initial' value.")
    if any(tap >= 0 for tap in taps):
        raise ValueError(f"An output's taps look back, so they are negative, unlike {taps}.")
    return None if initial is None else (as_variable(initial), taps or [-1])


def call_step(fn: Callable[..., Any], arguments: list[Any]) -> tuple[Any, set[Apply]]:
    """Call the user's step. Returns its result, and the nodes that were built during the call."""
    try:
        with collecting_nodes() as built:
            return fn(*arguments), built
    except TypeError as error:
        if error.__traceback__ and error.__traceback__.tb_next:  # raised inside the step
            raise
        raise TypeError(
            f"scan calls its step with {arguments}: the sequences, the outputs that are fed back "
            f"and the non_sequences, in that order. But {error}."
        ) from None


def parse_step_result(
    result: Any,
) -> tuple[list[Variable], dict[SharedVariable, Variable], Variable | None]:
    """Sort what the step returned into its outputs, its updates and its stop condition."""
    parts = [result] if _is_updates(result) else as_list(result)
    stop = parts.pop().condition if parts and isinstance(parts[-1], until) else None
    outputs: list[Variable] = []
    updates: dict[SharedVariable, Variable] = {}
    for part in parts:
        if isinstance(part, until):
            raise ValueError("until(...) must be the last thing that the step returns.")
        if _is_updates(part):
            updates |= as_updates(part)
        else:
            outputs += map(as_variable, as_list(part))
    return outputs, updates, stop


def _is_updates(part: Any) -> bool:
    """Whether `part` is a dict, or a list of pairs that each start with a shared variable."""
    if isinstance(part, list | tuple) and part:
        is_pair = [isinstance(item, list | tuple) and len(item) == 2 for item in part]
        return all(is_pair) and all(isinstance(item[0], SharedVariable) for item in part)
    return isinstance(part, Mapping)
