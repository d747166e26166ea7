"""Let threads take turns at calls that update the same shared variables.

Otherwise two calls could read the same old value: one update would be lost, and a random stream
would give the same draw twice. Calls that update different variables still run side by side.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from threading import RLock
from typing import Any
from weakref import WeakKeyDictionary

from minitheano.ops.leaves.container import Container

_locks: WeakKeyDictionary[Container, Any] = WeakKeyDictionary()


def lock_for(updated: Sequence[Container]) -> AbstractContextManager[Any]:
    """What a call must hold while it updates these containers."""
    # Containers that have no lock yet share one, so that a call usually takes a single lock.
    common = next((_locks[container] for container in updated if container in _locks), RLock())
    locks = {_locks.setdefault(container, common) for container in updated}
    if len(locks) > 1:
        return _AllOf(sorted(locks, key=id))
    return locks.pop() if locks else nullcontext()


class _AllOf:
    """Several locks. They are taken in one fixed order, so no two calls deadlock."""

    def __init__(self, locks: list[Any]) -> None:
        self.locks = locks

    def __enter__(self) -> None:
        with ExitStack() as taken:  # which lets go of them again if Ctrl-C ends the waiting
            for lock in self.locks:
                taken.enter_context(lock)
            taken.pop_all()

    def __exit__(self, *error: object) -> None:
        for lock in self.locks:
            lock.release()
