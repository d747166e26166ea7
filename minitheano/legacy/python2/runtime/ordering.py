"""Comparing and sorting, as Python 2 did it.

Python 3 refuses `None < 1` and `1 < "a"`. In Python 2 any two values had an order: None came
first, then the numbers, and then the other values by the name of their type. Programs rely on it
when they start with `best = None` and later test `score > best`.
"""

import builtins
from collections.abc import Callable, Iterable
from functools import cmp_to_key, partial
from numbers import Number
from operator import itemgetter
from typing import Any

from . import giving


def cmp(a: Any, b: Any) -> int:
    """Python 2's builtin `cmp`: negative if a < b, zero if a == b, and positive if a > b."""
    try:
        return 0 if a is b or a == b else -1 if a < b else 1
    except TypeError:
        if type(a) is type(b) and isinstance(a, (list, tuple)):
            return next(filter(None, map(cmp, a, b)), len(a) - len(b))
        if isinstance(a, dict) and isinstance(b, dict):
            return cmp((len(a), sorted(a.items())), (len(b), sorted(b.items())))
        return cmp(_rank(a), _rank(b))


def _rank(value: Any) -> tuple[bool, str, int]:
    return value is not None, "" if isinstance(value, Number) else type(value).__name__, id(value)


_any_order = cmp_to_key(cmp)


class _Least:
    """Stands for None in a comparison. It is less than every other value."""

    __array_ufunc__ = None  # NumPy then leaves the comparison to us

    def __lt__(self, other: Any) -> bool:
        return other is not self and other is not None

    def __le__(self, other: Any) -> bool:
        return True

    def __gt__(self, other: Any) -> bool:
        return False

    def __ge__(self, other: Any) -> bool:
        return not self < other


_LEAST = _Least()


def ordered(value: Any) -> Any:
    """An operand of `<` or `>`: the translator writes `a < b` as `ordered(a) < ordered(b)`."""
    return _LEAST if value is None else value


def _by_key(choose: Callable[..., Any], items: Iterable[Any], key: Any, **options: Any) -> Any:
    """Apply `sorted`, `max` or `min` to pairs of a key and an item.

    Python 3's comparison is tried first, because it is faster. Each key is computed only once,
    since it may be a random draw.
    """
    pairs = [(key(item) if key else item, item) for item in items]
    try:
        return choose(pairs, key=itemgetter(0), **options)
    except TypeError:
        return choose(pairs, key=lambda pair: _any_order(pair[0]), **options)


def sorted(
    items: Iterable[Any], cmp: Any = None, key: Any = None, reverse: Any = False
) -> list[Any]:
    if cmp:
        key = giving(cmp_to_key(cmp), key) if key else cmp_to_key(cmp)
    return [item for _, item in _by_key(builtins.sorted, items, key, reverse=bool(reverse))]


def _extreme(choose: Callable[..., Any], *items: Any, key: Any = None) -> Any:
    return _by_key(choose, items[0] if len(items) == 1 else items, key)[1]


max, min = partial(_extreme, builtins.max), partial(_extreme, builtins.min)
