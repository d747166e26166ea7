"""Put a graph into a pickle without recursion, and put each node in only once.

Pickle recurses, and graphs can be thousands of nodes deep. So a computed variable is stored after a
flat list of its ancestors, in topological order: by the time pickle reaches a node, it has already
stored everything that the node refers to.

Listing all the ancestors for each of n variables would take n * n entries. So the list leaves out
the nodes that the pickle has already. Pickle does not tell which those are, and a *ledger* keeps
count of them. It is only a saving: pickle itself stores any node that a list leaves out wrongly.

`copy.deepcopy` works as pickle does. Both see the objects here only through `__reduce__`, which
makes them plain lists, so no pickle names this module.
"""

import threading
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from minitheano.graph.node import Apply
from minitheano.graph.traverse import topological_order
from minitheano.graph.variables import Variable

_thread = threading.local()


class Ledger:
    """The outputs of the nodes that one pickle holds.

    The ledger goes into that pickle too. A pickler keeps alive what it has stored, so the ledger
    lasts just as long. It reduces an object only once, so a second request is another pickler's.
    """

    def __init__(self) -> None:
        self.stored: set[Variable] = set()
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
class MissingAncestors:
    """The leaves and nodes behind `variables` that the ledger lacks when pickle gets here."""

    variables: Sequence[Variable]

    def __reduce__(self) -> tuple[Any, ...]:
        entries: list[Variable | Apply] = []
        for node in topological_order(self.variables, stop=_ledger().stored):
            # A leaf goes first, because its default update may lead to the node that reads it.
            entries += [*(v for v in node.inputs if v.owner is None), node]
        return list, (entries,)


def ancestry(variables: Sequence[Variable]) -> tuple[Ledger, MissingAncestors]:
    """What to store ahead of `variables`. The ledger is first, so that it is the right one."""
    return _ledger(), MissingAncestors(variables)


def note_as_stored(node: Apply) -> None:
    _ledger().stored.update(node.outputs)
