"""The state of a random generator, in a shared variable.

NumPy's `RandomState` is packed into a vector of integers. Being an ordinary tensor, it needs
nothing special from loops, from pickles, or from a call that fails half-way.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import Any, TypeGuard

import numpy as np

from minitheano.graph.node import Apply
from minitheano.graph.types import Array, TensorType
from minitheano.graph.variables import SharedVariable, Variable
from minitheano.ops.leaves.container import Container


def packed_state(rng: np.random.RandomState) -> Array:
    """The 624 words of the Mersenne Twister, the position in them, and a normal draw in reserve."""
    state: Any = rng.get_state()
    _, words, position, has_normal, normal = state
    return np.concatenate([words, [position, has_normal, np.float64(normal).view("int64")]])


def restore_state(rng: Any, state: Array) -> Any:
    *words, position, has_normal, _ = state.tolist()
    rng.set_state(("MT19937", words, position, has_normal, state.view("float64")[-1]))
    return rng


class GeneratorContainer(Container):
    """While a generator is borrowed, it is the state: the user may reseed or advance it."""

    def lend(self, rng: np.random.RandomState) -> None:
        self._borrowed = rng
        del self.value

    @cached_property
    def value(self) -> Array:
        return packed_state(vars(self).pop("_borrowed"))


class RandomStateVariable(SharedVariable):
    """A generator's state. `get_value` and `set_value` speak of a NumPy `RandomState`."""

    container: GeneratorContainer

    def __init__(self, storage: Array) -> None:
        super().__init__(TensorType("int64", [False]), "rng")
        self.container = GeneratorContainer(storage)

    def get_value(self, borrow: bool = False, return_internal_type: bool = False) -> Any:
        """The state as a NumPy `RandomState`: a copy or, with `borrow`, one that stays in step."""
        rng = restore_state(np.random.RandomState(0), self.storage)
        if borrow:
            self.set_value(rng, borrow)
        return rng

    def set_value(self, new_value: Any, borrow: bool = False) -> None:
        """Have the next draw start from the state of this NumPy `RandomState`."""
        if not isinstance(new_value, np.random.RandomState):
            raise TypeError(f"A random state is a RandomState, not {type(new_value).__name__}.")
        self.storage = packed_state(new_value)
        if borrow:
            self.container.lend(new_value)


def next_states(nodes: Iterable[Apply]) -> dict[Variable, Variable]:
    """For each random state that `nodes` draw from, the state that their own draw leaves behind.

    That is its default update, unless the graph is a clone. The default update then belongs to
    the original draw, whose size may come from an input that the clone has replaced.
    """
    found: dict[Variable, Variable] = {}
    for node in nodes:
        for state in node.inputs:
            update = vars(state).get("default_update") if _is_random_state(state) else None
            if update is None or update.owner is None:
                continue
            original = update.owner
            is_copy = len(node.outputs) > 1 and node.op == original.op and state in original.inputs
            if node is original or (is_copy and state not in found):
                found[state] = node.outputs[update.index]
    return found


def _is_random_state(variable: Variable) -> TypeGuard[SharedVariable]:
    is_tagged = isinstance(variable, SharedVariable) and getattr(variable.tag, "is_rng", False)
    return is_tagged or isinstance(variable, RandomStateVariable)
