"""Python 2's `random`, so that a seed gives the draws that it gave then.

`random.random()` has not changed. But Python 2 made a random integer below n as
`int(random() * n)`, and Python 3 does not, so `shuffle`, `choice` and the rest now differ.
"""

import math
import random
from collections.abc import Mapping, Sequence, Set
from typing import Any

from .hashing import MASK, old_hash


class Random(random.Random):
    def seed(self, a: Any = None, version: int = 2) -> None:
        super().seed(_integer_seed(a))

    def _randbelow(self, n: int) -> int:
        """`randrange`, `choice`, `shuffle` and `sample` all draw through this method."""
        if n < 2**53:
            return int(self.random() * n)
        while (drawn := self.getrandbits((n - 1).bit_length())) >= n:
            pass
        return drawn

    def randrange(self, *bounds: Any) -> int:  # type: ignore[override, unused-ignore]
        return super().randrange(*(int(b) if b is not None and b == int(b) else b for b in bounds))

    def randint(self, a: Any, b: Any) -> int:
        return self.randrange(a, b + 1)

    def choice(self, seq: Any) -> Any:
        return seq[self._randbelow(len(seq))]

    def shuffle(self, x: Any, random: Any = None) -> None:
        for i in reversed(range(1, len(x))):
            j = int((random or self.random)() * (i + 1))
            x[i], x[j] = x[j], x[i]

    def sample(self, population: Any, k: int) -> list[Any]:  # type: ignore[override]
        # Both Pythons have one algorithm for a small population, and another for a large one.
        is_large = len(population) > 21 + (4 ** math.ceil(math.log(k * 3, 4)) if k > 5 else 0)
        # For a dict, Python 2 used the small one's algorithm at any size, so it is written out.
        if isinstance(population, Mapping) and is_large:
            pool, chosen = list(population), []
            for _ in range(k):
                j = self._randbelow(len(pool))
                chosen.append(pool[j])
                pool[j] = pool[-1]
                pool.pop()
            return chosen
        if isinstance(population, Set) and is_large and k:
            self.random()  # Python 2 wasted one draw here, on trying to index the set
        return super().sample(
            population if isinstance(population, Sequence) else list(population), k
        )


def _integer_seed(value: Any) -> int | None:
    return value if value is None or isinstance(value, int) else old_hash(value) & MASK


class _Shared(Random):
    """Serves `random.shuffle` and the like. It draws from the generator behind `random.random`."""

    def __init__(self) -> None:
        vars(self).update(random=random.random, getrandbits=random.getrandbits)

    def seed(self, a: Any = None, version: int = 2) -> None:
        random.seed(_integer_seed(a))


shared = _Shared()
