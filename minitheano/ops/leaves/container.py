"""The box in which a shared variable keeps its value, and the locks that guard such boxes.

The value is kept in a separate object so that several shared variables can have one value between
them.
"""

import os
from threading import RLock
from typing import Any
from weakref import WeakKeyDictionary

from minitheano.graph.types import Array

# A compiled function holds this lock while it writes into the arrays of shared variables, and a
# reader holds it while it fetches such an array. So no thread gets an array that is half written.
# After fetching, the reader needs no lock, because `compiler/patches.py` writes only into arrays
# that nobody else holds.
storing = RLock()
# For each container that some function updates, the lock that such a function holds for the whole
# of a call. `lock_for` in `compiler/process.py` hands them out.
update_locks: WeakKeyDictionary["Container", Any] = WeakKeyDictionary()


def _free_the_locks() -> None:
    """In the child of a fork, the other threads are gone, and would never release their locks."""
    storing.release()
    for lock in update_locks.values():
        lock._at_fork_reinit()  # which is how Python's own `logging` frees its locks


# Hold `storing` during a fork, so that the child gets no array that is half written.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=storing.acquire, after_in_parent=storing.release, after_in_child=_free_the_locks
    )


class Container:
    """Holds the current value of a shared variable.

    Variables that have the same container are called *twins*: an update of either changes both.
    """

    def __init__(self, value: Array) -> None:
        self.value = value

    def read(self) -> Array:
        """The value, as soon as no other thread is writing into it."""
        with storing:
            return self.value

    @property
    def storage(self) -> "Container":
        """Lets a Theano program write `container.storage[0]` for the value."""
        return self

    def __getitem__(self, position: int) -> Array:
        return [self.read()][position]

    def __setitem__(self, position: int, value: Array) -> None:
        self[position]  # raises IndexError unless `position` is that of the one value
        self.value = value
