"""The cell in which a shared variable keeps its value."""

import os
from threading import RLock

from minitheano.graph.types import Array

# A call holds this lock while it writes into arrays, and a reader while it picks up arrays. So no
# thread gets an array that is half written. Once picked up, an array is safe without the lock:
# `compiler/patches.py` writes only into arrays that nobody else holds.
storing = RLock()
if hasattr(os, "register_at_fork"):  # a child process has no other thread that would let go of it
    os.register_at_fork(
        before=storing.acquire, after_in_parent=storing.release, after_in_child=storing.release
    )


class Container:
    """An update puts a new value in it. Variables with the same one are *twins*, and stay equal."""

    def __init__(self, value: Array) -> None:
        self.value = value

    def read(self) -> Array:
        """The value, as soon as no other thread is writing into it."""
        with storing:
            return self.value

    @property
    def storage(self) -> "Container":
        """Theano's way to the value, which is `container.storage[0]`."""
        return self

    def __getitem__(self, position: int) -> Array:
        return [self.read()][position]

    def __setitem__(self, position: int, value: Array) -> None:
        self[position]  # which refuses any position but that of the one value
        self.value = value
