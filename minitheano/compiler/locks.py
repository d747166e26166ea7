"""Let threads take turns at calls that update the same shared variables.

Otherwise two calls could read the same old value: one update would be lost, and a random stream
would give the same draw twice. Calls that update different variables still run side by side.
"""

from collections.abc import Callable, Sequence
from threading import RLock
from typing import Any
from weakref import WeakKeyDictionary

from minitheano.ops.leaves.container import Container

_locks: WeakKeyDictionary[Container, Any] = WeakKeyDictionary()


def one_at_a_time(call: Callable[..., Any], updated: Sequence[Container]) -> Callable[..., Any]:
    """`call`, made to hold the lock of each container while it runs."""
    # Containers that have no lock yet share one, so that a call usually takes a single lock.
    common = next((_locks[container] for container in updated if container in _locks), RLock())
    locks = {_locks.setdefault(container, common) for container in updated}
    for lock in sorted(locks, key=id):  # in one fixed order, so no two calls wait for each other
        call = _holding(lock, call)
    return call


def _holding(lock: Any, call: Callable[..., Any]) -> Callable[..., Any]:
    def locked(*arguments: Any) -> Any:
        with lock:
            return call(*arguments)

    return locked
