"""The box in which a shared variable keeps its value, and one lock for all such boxes.

The value is kept in a separate object so that several shared variables can have one value between
them.
"""

import os
from threading import RLock

from minitheano.graph.types import Array

# A compiled function holds this lock while it writes into the arrays of shared variables, and a
# reader holds it while it fetches such an array. So no thread gets an array that is half written.
# After fetching, the reader needs no lock, because `compiler/patches.py` writes only into arrays
# that nobody else holds.
storing = RLock()
# Hold the lock during a fork, or the child could inherit it from a thread that the child does not
# have.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=storing.acquire, after_in_parent=storing.release, after_in_child=storing.release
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
