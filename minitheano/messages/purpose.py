"""Track why nodes and functions are being built at the moment: for the user, or for our own use.

The compiler and the study tools build *working copies* of a graph. Those must not get test values
(the sample results of `config.compute_test_value`), and `minitheano run --draw` must not draw them.
So such code runs inside `with building_for(Purpose.OWN)`, and the code that would act on new nodes
checks `purpose`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import Enum

from minitheano.graph.node import Apply
from minitheano.messages.origin import holding


class Purpose(Enum):
    USER = "the user's own graph"
    STEP = "the body of a loop, which is built on stand-ins that have no values"
    CLONE = "the user's copy of a graph, whose new inputs may have no test values"
    OWN = "a working copy"


purpose: ContextVar[Purpose] = ContextVar("purpose", default=Purpose.USER)
_collections: ContextVar[tuple[set[Apply], ...]] = ContextVar("collections", default=())


@contextmanager
def building_for(new: Purpose) -> Iterator[None]:
    """Set the purpose inside a `with` block. Within a working copy, it stays `Purpose.OWN`."""
    with holding(purpose, Purpose.OWN if purpose.get() is Purpose.OWN else new):
        yield


@contextmanager
def collecting_nodes() -> Iterator[set[Apply]]:
    """Gives a set, to which each node that is built inside the `with` block is added."""
    nodes: set[Apply] = set()
    with holding(_collections, (*_collections.get(), nodes)):
        yield nodes


def collect(node: Apply) -> None:
    """Add a new node to the set of every `collecting_nodes` block that is open."""
    for nodes in _collections.get():
        nodes.add(node)
