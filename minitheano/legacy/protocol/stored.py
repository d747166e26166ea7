"""How the ops of this folder are rebuilt from a pickle.

A pickle that named their classes would break whenever a file moved. So it holds one of the keys
below instead, and those keys must never change. A user's own op is pickled like any Python object.
"""

from collections.abc import Callable
from typing import Any

from minitheano.legacy.protocol.adapter import Adapter
from minitheano.legacy.protocol.from_graph import OpFromGraph
from minitheano.legacy.protocol.ready_made import FromFunctionOp, ViewOp

_RESTORERS: dict[str, Callable[..., Any]] = {
    "adapter": Adapter,
    "view_op": ViewOp,
    # These two start empty, and pickle then fills in their attributes.
    "as_op": lambda: object.__new__(FromFunctionOp),
    "from_graph": lambda: object.__new__(OpFromGraph),
}


def restore(kind: str, *fields: Any) -> Any:
    return _RESTORERS[kind](*fields)
