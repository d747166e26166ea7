"""How a function gets along with the rest of its process.

That means three things: other threads, the C library's memory allocator, and Python's garbage
collector. None of this changes what a function computes, so a first reading can skip the file.
"""

import gc
import math
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from threading import RLock
from typing import Any

from minitheano.graph.types import Array
from minitheano.ops.leaves.container import Container, update_locks

SMALLEST, LARGEST = 2**17, 31 * 2**20  # bytes: the range of the limit that `MemoryKeeper` raises
CALLS_BETWEEN_LOOKS = 32  # `MemoryKeeper` skips this many calls between two measurements


def lock_for(updated: Sequence[Container]) -> AbstractContextManager[Any]:
    """The lock that a call must hold while it computes new values for these shared variables.

    Otherwise two threads could read the same old value: one update would be lost, and a random
    stream would give the same draw twice. Calls that update different variables run side by side.
    """
    # A container is the box that holds a shared variable's value, and each has a lock.
    # Containers that have no lock yet get the same one, so that a call usually takes a single lock.
    common = next((update_locks[box] for box in updated if box in update_locks), RLock())
    locks = {update_locks.setdefault(container, common) for container in updated}
    if len(locks) > 1:
        return _AllOf(sorted(locks, key=id))
    return locks.pop() if locks else nullcontext()


class _AllOf:
    """Several locks. They are taken in one fixed order, so no two calls deadlock."""

    def __init__(self, locks: list[Any]) -> None:
        self.locks = locks

    def __enter__(self) -> None:
        with ExitStack() as taken:  # which releases them if Ctrl-C interrupts the waiting
            for lock in self.locks:
                taken.enter_context(lock)
            taken.pop_all()

    def __exit__(self, *error: object) -> None:
        for lock in self.locks:
            lock.release()


class MemoryKeeper:
    """The "keep_memory" pass: have each call reuse the memory that the call before it freed.

    glibc, the usual C library on Linux, gives a large block back to the system as soon as the block
    is freed. The next call then touches fresh pages, which costs more than the arithmetic on them.
    But once glibc has seen a block of some size freed, it keeps blocks up to that size.

    That limit holds for the whole process, and so for the user's arrays too. So the keeper looks at
    a call now and then, and raises the limit only as far as that call needed. The function counts
    `calls_to_skip` down, and makes its call through `look_at` when the count is zero.
    """

    def __init__(self, is_wanted: bool) -> None:
        # The first call is skipped: whatever glibc does, all the memory of that call is fresh.
        self.calls_to_skip = 1 if is_wanted and sys.platform == "linux" else math.inf
        self.kept = 0

    def look_at(self, code: Callable[..., Any], values: list[Array], outputs: int) -> list[Array]:
        """Call `code`. Its first `outputs` results go to the user, so they are not temporaries."""
        before = _fresh_bytes()
        results = code(*values)
        handed_out = sum(getattr(result, "nbytes", 0) for result in results[:outputs])
        temporaries = _fresh_bytes() - before - handed_out
        self.calls_to_skip = CALLS_BETWEEN_LOOKS
        if temporaries > SMALLEST and self.kept < LARGEST:
            self.kept = min(max(temporaries, 2 * self.kept), LARGEST)
            _raise_the_limit(self.kept)
            self.calls_to_skip = 1  # one call fills the kept memory, and the next shows the effect
        return results


def _raise_the_limit(size: int) -> None:
    """Have glibc free a block of this size. The block is never touched, so it costs no memory.

    We call glibc directly, because `tracemalloc` would count an array as memory that the call uses.
    """
    import ctypes

    libc = ctypes.CDLL(None)
    libc.malloc.restype, libc.free.argtypes = ctypes.c_void_p, [ctypes.c_void_p]
    # Only a block that came from the system raises the limit when it is freed. glibc may find room
    # for two blocks in the memory that it has already, so ask for three.
    for block in [libc.malloc(size) for _ in range(3)]:
        libc.free(block)


def _fresh_bytes() -> int:
    """The memory that this thread has got from the system so far, counted by its page faults."""
    import resource  # which Windows lacks

    return resource.getrusage(resource.RUSAGE_THREAD).ru_minflt * resource.getpagesize()


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pause the garbage collector, which would search a growing graph again and again in vain."""
    was_enabled = gc.isenabled()
    try:
        gc.disable()
        yield
    finally:
        if was_enabled:
            gc.enable()
