"""Keep the state of a NumPy random generator in a shared variable.

The state is packed into a vector of integers. Because that is an ordinary tensor, loops and pickles
need no special code for it, and a call that fails half-way leaves it unchanged, like any other
shared value.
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
    """The state of `rng` as a vector of 627 integers.

    NumPy's generator, the Mersenne Twister, keeps 624 *words*, which are integers of 32 bits, and a
    position among them. It makes normal numbers in pairs, so the last two entries say whether a
    spare one is waiting, and hold its bits.
    """
    state: Any = rng.get_state()
    _, words, position, has_normal, normal = state
    return np.concatenate([words, [position, has_normal, np.float64(normal).view("int64")]])


def restore_state(rng: Any, state: Array) -> Any:
    """Load a packed state into the generator `rng`, and return `rng`."""
    *words, position, has_normal, _ = state.tolist()
    rng.set_state(("MT19937", words, position, has_normal, state.view("float64")[-1]))
    return rng


class GeneratorContainer(Container):
    """Holds a packed state, which `borrow=True` can lend out as a NumPy generator.

    The user may then reseed or advance that generator. Its state is packed again when `value` is
    next read.
    """

    def lend(self, rng: np.random.RandomState) -> None:
        self._borrowed = rng
        del self.value

    @cached_property
    def value(self) -> Array:
        return packed_state(vars(self).pop("_borrowed"))


class RandomStateVariable(SharedVariable):
    """A shared variable for a generator's state. `get_value` and `set_value` use `RandomState`."""

    container: GeneratorContainer

    def __init__(self, storage: Array) -> None:
        super().__init__(TensorType("int64", [False]), "rng")
        self.container = GeneratorContainer(storage)

    def get_value(self, borrow: bool = False, return_internal_type: bool = False) -> Any:
        """The state as a NumPy `RandomState`. With `borrow`, changes to it affect the next draw."""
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
    """Map each random state that `nodes` draw from to the next state that their draw produces.

    Usually that is the state's `default_update`: the new value that `function` gives a shared
    variable without being asked. But the graph may be a copy made by `clone`, with some inputs
    replaced. The default update then still belongs to the original draw, which may need an input
    that is gone. So the copy of the draw must advance the state.

    The reverse happens too. If `scan` or `vmap` has put a copy of the draw into a loop, the default
    update belongs to that loop. In a graph with the original draw, that draw advances the state.
    """
    found: dict[Variable, Variable] = {}
    for node in nodes:
        for state in node.inputs:
            update = vars(state).get("default_update") if is_random_state(state) else None
            if update is None or update.owner is None:
                continue
            original = update.owner
            is_copy = len(node.outputs) > 1 and node.op == original.op and state in original.inputs
            if node is original or (is_copy and state not in found):
                found[state] = node.outputs[update.index]
            elif original.op.name == "scan" and node.op.name in ("draw", "mrg_uniform"):
                found.setdefault(state, node.outputs[0])
    return found


def latest_update(state: Variable, after: Variable, *details: Any) -> Any:
    """An entry of a stream's `updates()`: the `state`, its value after a call, and the `details`.

    Usually that value is `after`, the state after one draw. But under `vmap` a call draws once for
    each example, and `vmap` sets `default_update` to the state after the last of those draws. So
    `default_update` is used if there is one, or else the next call would repeat some numbers.
    """
    latest = vars(state).get("default_update")
    return state, after if latest is None else latest, *details


def is_random_state(variable: Variable) -> TypeGuard[SharedVariable]:
    is_tagged = isinstance(variable, SharedVariable) and getattr(variable.tag, "is_rng", False)
    return is_tagged or isinstance(variable, RandomStateVariable)
