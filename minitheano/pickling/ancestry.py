"""Put a deep graph into a pickle without overflowing the stack, and without wasting space.

Left alone, pickle would store a variable by recursing into its node, that node's inputs, and so on,
and a graph can be thousands of nodes deep. So ahead of a computed variable we store a flat list of
its ancestors, in topological order. By the time pickle reaches a node, it has already stored
everything that the node refers to, and need not recurse.

If n variables of one graph each had the full list, the pickle would have about n * n entries. So a
list leaves out the nodes that are in the pickle already. Pickle does not tell us which those are,
so a `Ledger` keeps track. A mistake in the ledger loses nothing: pickle itself stores any node that
a list has wrongly left out.

A shared variable may have a *default update*: an expression for its next value, as a random state
has. That expression can lead to another shared variable and its default update, and so on, which
would again recurse deeply. So the list holds such a variable *bare*, which means without its
default update, and the updates follow at the end of the list.

`copy.deepcopy` works in the same way. The helper objects below are stored as plain lists or
records, so no pickle names this module.
"""

import threading
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from minitheano.graph.node import Apply
from minitheano.graph.traverse import topological_order
from minitheano.graph.variables import SharedVariable, Variable

_thread = threading.local()


class Ledger:
    """The set of computed variables that one pickle holds so far.

    Pickle gives us no signal when a pickle starts or ends, so the ledger is itself put into the
    pickle. The pickler keeps what it has stored alive, so the ledger lasts exactly as long as the
    pickler. And a pickler calls `__reduce__` only once for each object, so a second call must come
    from another pickler, which needs a new ledger.
    """

    def __init__(self) -> None:
        self.stored: set[Variable] = set()
        self.bare: SharedVariable | None = None
        self.is_claimed = False
        _thread.ledger = weakref.ref(self)

    def __reduce__(self) -> tuple[Any, ...]:
        if self.is_claimed:
            return list, ([Ledger()],)  # the other pickler starts a ledger of its own
        self.is_claimed = True
        return list, ()


def _ledger() -> Ledger:
    """The ledger of the pickle that this thread is writing."""
    latest = _thread.ledger() if hasattr(_thread, "ledger") else None
    return latest or Ledger()


@dataclass
class NextIsBare:
    """A marker in the list, which says that the next entry, `variable`, is to be stored bare.

    A marker with None follows the variable, and cancels the request in case the variable had been
    stored before.
    """

    variable: SharedVariable | None

    def __reduce__(self) -> tuple[Any, ...]:
        _ledger().bare = self.variable
        return list, ()


@dataclass
class DefaultUpdateOf:
    """An entry that, on loading, gives the bare `variable` its default update back."""

    variable: SharedVariable


@dataclass
class MissingAncestors:
    """Stands for the list of those ancestors of `variables` that are not in the pickle yet.

    The list is made only when pickle reaches this object, so that the ledger is up to date.
    """

    variables: Sequence[Variable]

    def __reduce__(self) -> tuple[Any, ...]:
        entries: list[Any] = []
        updates = []
        for node in topological_order(self.variables, stop=_ledger().stored):
            for v in node.inputs:
                if isinstance(v, SharedVariable) and vars(v).get("default_update") is not None:
                    entries += [NextIsBare(v), v, NextIsBare(None)]
                    updates.append(DefaultUpdateOf(v))
                elif v.owner is None:
                    entries.append(v)
            entries.append(node)
        return list, (entries + updates,)


def ancestry(variables: Sequence[Variable]) -> tuple[Ledger, MissingAncestors]:
    """What to store ahead of `variables`.

    The ledger comes first. If it is left over from another pickle, storing it starts a new ledger,
    and that must happen before the ancestors are listed.
    """
    return _ledger(), MissingAncestors(variables)


def is_bare(variable: Variable) -> bool:
    """Whether `variable`, which is being stored now, leaves its default update for later."""
    ledger = _ledger()
    announced, ledger.bare = ledger.bare, None
    return announced is variable


def note_as_stored(node: Apply) -> None:
    _ledger().stored.update(node.outputs)
