"""In Python 2 any two values had an order: None, then numbers, then the rest by type name."""

import builtins
from collections.abc import Callable, Iterable
from functools import cmp_to_key
from numbers import Number
from typing import Any


def cmp(a: Any, b: Any) -> int:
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
    """None, in a comparison."""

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
    return _LEAST if value is None else value


def _by_key(choose: Callable[..., Any], items: Iterable[Any], key: Any, **options: Any) -> Any:
    """`choose` is sorted, max or min. Each key is computed once, since it may be a random draw."""
    items = list(items)
    if key is None:
        try:
            return choose(items, **options)
        except TypeError:
            return choose(items, key=_any_order, **options)
    keys = [key(item) for item in items]
    try:
        chosen = choose(range(len(keys)), key=keys.__getitem__, **options)
    except TypeError:
        chosen = choose(range(len(keys)), key=lambda k: _any_order(keys[k]), **options)
    return items[chosen] if isinstance(chosen, int) else [items[k] for k in chosen]


def sorted(
    items: Iterable[Any], cmp: Any = None, key: Any = None, reverse: Any = False
) -> list[Any]:
    if cmp is None:
        return _by_key(builtins.sorted, items, key, reverse=bool(reverse))
    wrap = cmp_to_key(cmp)
    return builtins.sorted(items, key=lambda x: wrap(key(x) if key else x), reverse=bool(reverse))


def max(*items: Any, key: Any = None) -> Any:
    return _by_key(builtins.max, items[0] if len(items) == 1 else items, key)


def min(*items: Any, key: Any = None) -> Any:
    return _by_key(builtins.min, items[0] if len(items) == 1 else items, key)
