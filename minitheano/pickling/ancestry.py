"""Put a graph into a pickle without recursion, and put each node in only once.

Pickle recurses, and graphs can be thousands of nodes deep. So a computed variable is stored after a
flat list of its ancestors, in topological order: by the time pickle reaches a node, it has already
stored everything that the node refers to.

Listing all the ancestors for each of n variables would take n * n entries. So the list leaves out
the nodes that the pickle has already. Pickle does not tell which those are, and a *ledger* keeps
count of them. It is only a saving: pickle itself stores any node that a list leaves out wrongly.

A shared variable's default update may lead to the very node that reads it, and from there to the
next such variable. So the list holds these variables *bare*, and their updates follow at its end.

`copy.deepcopy` works as pickle does. Both see the objects here only as what they reduce to, so no
pickle names this module.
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
    """The outputs of the nodes that one pickle holds.

    The ledger goes into that pickle too. A pickler keeps alive what it has stored, so the ledger
    lasts just as long. It reduces an object only once, so a second request is another pickler's.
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
    """Goes just ahead of `variable` in a list. With None, it takes the announcement back."""

    variable: SharedVariable | None

    def __reduce__(self) -> tuple[Any, ...]:
        _ledger().bare = self.variable
        return list, ()


@dataclass
class DefaultUpdateOf:
    """Stands for giving `variable` its default update again."""

    variable: SharedVariable


@dataclass
class MissingAncestors:
    """The leaves and nodes behind `variables` that the ledger lacks when pickle gets here."""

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
    """What to store ahead of `variables`. The ledger is first, so that it is the right one."""
    return _ledger(), MissingAncestors(variables)


def is_bare(variable: Variable) -> bool:
    """Whether `variable`, which is being stored now, leaves its default update for later."""
    ledger = _ledger()
    announced, ledger.bare = ledger.bare, None
    return announced is variable


def note_as_stored(node: Apply) -> None:
    _ledger().stored.update(node.outputs)
