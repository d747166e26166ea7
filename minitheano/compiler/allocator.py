"""The "keep_memory" pass: have each call reuse the memory that the call before it freed.

glibc gives large blocks back to the system as soon as they are freed, and touching fresh pages
costs more than the arithmetic on them. But once glibc has seen a block of up to 32 MiB freed, it
keeps blocks of that size, up to twice that size in all. That holds for the whole process, and so
for the user's arrays too. So a function asks only for what its own calls are seen to need.
"""

import math
import sys
from collections.abc import Callable

import numpy as np

from minitheano.graph.types import Array

SMALLEST, LARGEST = 2**17, 31 * 2**20  # bytes: glibc always keeps this much, and never more
CALLS_BETWEEN_LOOKS = 32


class MemoryKeeper:
    """Looks at one call now and then. The caller counts `calls_to_skip` down, and looks at zero."""

    def __init__(self, is_wanted: bool) -> None:
        # The first call is skipped: whatever glibc does, all the memory of that call is fresh.
        self.calls_to_skip = 1 if is_wanted and sys.platform == "linux" else math.inf
        self.kept = 0

    def look_at(self, call: Callable[[], list[Array]], outputs: int) -> list[Array]:
        """Make the call. Its first `outputs` results go to the user, and are no temporaries."""
        before = _fresh_bytes()
        results = call()
        handed_out = sum(getattr(result, "nbytes", 0) for result in results[:outputs])
        temporaries = _fresh_bytes() - before - handed_out
        self.calls_to_skip = CALLS_BETWEEN_LOOKS
        if temporaries > SMALLEST and self.kept < LARGEST:
            self.kept = min(max(temporaries, 2 * self.kept), LARGEST)
            # These blocks are freed at once, untouched. Only one that comes from the system counts,
            # and glibc may find room for two in what it keeps already.
            [np.empty(self.kept, np.uint8) for _ in range(3)]
            self.calls_to_skip = 1  # one call takes the memory up, and the next is the test
        return results


def _fresh_bytes() -> int:
    """What this thread has touched for the first time. A huge page counts as a small one."""
    import resource  # which Windows lacks

    return resource.getrusage(resource.RUSAGE_THREAD).ru_minflt * resource.getpagesize()
