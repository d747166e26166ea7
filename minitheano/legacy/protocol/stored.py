"""What each of this folder's records in a pickle stands for. The keys are fixed for good.

An op that the user wrote is stored as any Python object is, by its class and its attributes.
"""

from collections.abc import Callable
from typing import Any

from minitheano.legacy.protocol.adapter import Adapter
from minitheano.legacy.protocol.from_graph import OpFromGraph
from minitheano.legacy.protocol.ready_made import FromFunctionOp, ViewOp

RESTORERS: dict[str, Callable[..., Any]] = {
    "adapter": Adapter,
    "view_op": ViewOp,
    # Pickle gives these two their attributes afterwards.
    "as_op": lambda: object.__new__(FromFunctionOp),
    "from_graph": lambda: object.__new__(OpFromGraph),
}
