"""Whom the nodes and functions that are being built now are for.

The compiler and the study tools build copies of a graph as they work. Those get no test values, and
`minitheano run --draw` does not draw them.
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
    """Whatever a working copy builds in its turn is a working copy too."""
    with holding(purpose, Purpose.OWN if purpose.get() is Purpose.OWN else new):
        yield


@contextmanager
def collecting_nodes() -> Iterator[set[Apply]]:
    """Gives a set, which receives each node that is built inside the block."""
    nodes: set[Apply] = set()
    with holding(_collections, (*_collections.get(), nodes)):
        yield nodes


def collect(node: Apply) -> None:
    for nodes in _collections.get():
        nodes.add(node)
