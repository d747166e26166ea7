"""Dicts and sets that list their keys in Python 2's order.

Old programs depend on that order without meaning to. It decides which word gets which index, and
which saved array belongs to which parameter.

Python 3 lists a dict's keys in the order in which they were added. Python 2 listed them in the
order of their slots in its hash table. To find that order, `table_order` adds the keys to a hash
table that works as Python 2's did.
"""

import collections
import math
import operator
from collections.abc import Iterable, Iterator, MutableMapping, MutableSet, Sized
from functools import partialmethod
from numbers import Number
from reprlib import recursive_repr
from typing import Any

from .strings import old_ord

MASK = 2**64 - 1
_SET_OPERATIONS = [
    "copy", "union", "difference", "intersection", "symmetric_difference",
    "__or__", "__sub__", "__and__", "__xor__",
]  # fmt: skip


def old_hash(value: Any) -> int:
    """What `hash(value)` gave on 64-bit Python 2.7."""
    if isinstance(value, str):
        codes = list(map(old_ord, value))
        bits = codes[0] << 7 if codes else 0
        for code in codes:
            bits = (bits * 1000003 ^ code) & MASK
        bits ^= len(codes)
    elif isinstance(value, tuple):
        bits, factor = 0x345678, 1000003
        for k, item in enumerate(value, 1):
            bits = (bits ^ old_hash(item)) * factor & MASK
            factor += 82520 + 2 * (len(value) - k)
        bits += 97531
    elif isinstance(value, float) and value == value and value % 1 > 0:
        fraction, exponent = math.frexp(value)
        high = int(fraction * 2**31)
        bits = high + int((fraction * 2**31 - high) * 2**31) + (exponent << 15)
    elif isinstance(value, int):
        bits = value
    else:
        return hash(value)
    signed = (bits + 2**63 & MASK) - 2**63
    return -2 if signed == -1 else signed


def _has_fixed_hash(key: Any) -> bool:
    """Whether Python 2 computed the key's hash from its value, and not from its address."""
    return (
        all(map(_has_fixed_hash, key)) if isinstance(key, tuple) else isinstance(key, (str, Number))
    )


def table_order(keys: list[Any], room: int = 0) -> list[Any]:
    """The keys in the order of their slots. The table starts with space for `room` keys."""
    if not all(map(_has_fixed_hash, keys)):  # hashes were addresses, so the order was chance
        return keys
    table = _table([], room)
    for count, key in enumerate(keys, 1):
        _insert(table, (old_hash(key) & MASK, key))
        if count * 3 >= len(table) * 2:
            table = _table(table, count * (2 if count > 50000 else 4))
    return [entry[1] for entry in table if entry]


def _table(entries: list[Any], room: int) -> list[Any]:
    """A new table with more than `room` slots. A slot holds None, or a pair of hash and key."""
    table = [None] * max(8, 1 << room.bit_length())
    for entry in filter(None, entries):
        _insert(table, entry)
    return table


def _insert(table: list[Any], entry: tuple[int, Any]) -> None:
    """Put the entry into the first free slot of the sequence that its hash leads to."""
    slot = perturbation = entry[0]
    while table[slot % len(table)]:
        slot, perturbation = 5 * slot + perturbation + 1, perturbation >> 5
    table[slot % len(table)] = entry


class _OldOrder:
    """Gives a class of dicts Python 2's order. List it before that class among the bases.

    Each subclass is pickled as the standard class, so the pickle opens without minitheano.
    """

    _room = 0
    _known: tuple[list[Any], list[Any]] = ([], [])  # a cache: the keys as added, and as listed

    def __iter__(self: Any) -> Iterator[Any]:
        arrivals = list(dict.__iter__(self))
        known = self._known[0]
        if len(arrivals) != len(known) or not all(map(operator.is_, arrivals, known)):
            object.__setattr__(self, "_known", (arrivals, table_order(arrivals, self._room)))
        return iter(self._known[1])

    # The methods of `dict` would not call our `__iter__`. Those of the abstract class do.
    keys: Any = MutableMapping.keys
    values: Any = MutableMapping.values
    items: Any = MutableMapping.items
    popitem: Any = MutableMapping.popitem


class Dict(_OldOrder, dict[Any, Any]):
    def copy(self) -> "Dict":
        copied = Dict(self.items())
        copied._room = 2 * len(self) if len(self) > 5 else 0
        return copied

    def __reduce_ex__(self, protocol: Any) -> Any:
        return dict, (), None, None, iter(self.items())

    @recursive_repr("{...}")
    def __repr__(self) -> str:
        return repr(dict(self.items()))


def dict_literal(entries: dict[Any, Any]) -> Dict:
    """`{...}`, whose table started out large enough for its entries. That affects the order."""
    made = Dict(entries)
    made._room = len(entries)
    return made


class Set(set[Any]):
    """A set forgets the order in which its members were added, so `_arrivals` records it."""

    def __init__(self, members: Iterable[Any] = ()) -> None:
        self._arrivals: dict[Any, None] = Dict()
        self.update(members)

    def add(self, member: Any) -> None:
        super().add(member)
        self._arrivals[member] = None

    def update(self, *others: Iterable[Any]) -> None:
        for members in map(dict.fromkeys, map(iter, others)):
            super().update(members)
            self._arrivals.update(members)

    def __iter__(self) -> Iterator[Any]:
        if not set.__eq__(self, set(dict.keys(self._arrivals))):  # as after `remove` or `|=`
            kept = [key for key in dict.keys(self._arrivals) if key in self]
            self._arrivals = Dict.fromkeys(kept + sorted(set.difference(self, kept), key=old_hash))
        return iter(self._arrivals)

    pop = MutableSet.pop  # it takes the member that `__iter__` gives first

    def __reduce_ex__(self, protocol: Any) -> Any:
        return set, (list(self),)

    def __repr__(self) -> str:
        return f"set({list(self)})"

    def _combined(self, name: str, *others: Any) -> Any:
        """Call a method of `set` that makes a new set, such as `union`, and give a `Set`."""
        others = tuple(o if isinstance(o, Sized) else list(o) for o in others)
        if (members := getattr(set, name)(self, *others)) is NotImplemented:
            return members
        return Set(m for source in (self, *others) for m in source if m in members)

    for _name in _SET_OPERATIONS:
        locals()[_name] = partialmethod(_combined, _name)


class FrozenSet(frozenset[Any]):
    _members: Set

    def __new__(cls, members: Iterable[Any] = ()) -> "FrozenSet":
        ordered = Set(members)
        made = super().__new__(cls, ordered)
        made._members = ordered
        return made

    def __iter__(self) -> Iterator[Any]:
        return iter(self._members)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return frozenset, (list(self),)


# The standard class that each of ours stands for.
PLAIN: dict[Any, Any] = {Dict: dict, Set: set, FrozenSet: frozenset}


class DefaultDict(_OldOrder, collections.defaultdict[Any, Any]):
    def __reduce_ex__(self, protocol: Any) -> Any:
        if type(self) is not DefaultDict:
            return super().__reduce_ex__(protocol)
        factory = PLAIN.get(self.default_factory, self.default_factory)
        return collections.defaultdict, (factory,), None, None, iter(self.items())


class Counter(_OldOrder, collections.Counter[Any]):
    def __reduce_ex__(self, protocol: Any) -> Any:
        return collections.Counter if type(self) is Counter else type(self), (dict(self.items()),)
