"""Dicts and sets that list their keys in Python 2's order.

That order decides which word gets which index, and which saved array belongs to which parameter.
It was the order of the slots in a hash table, so we fill one with the keys as they arrived.
"""

import collections
import math
import operator
from collections.abc import Iterable, Iterator, Sized
from numbers import Number
from reprlib import recursive_repr
from typing import Any

MASK = 2**64 - 1


def old_hash(value: Any) -> int:
    """The hash on 64-bit Python 2.7."""
    if isinstance(value, str):
        codes = [code & 255 if 0xDC80 <= code <= 0xDCFF else code for code in map(ord, value)]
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
    return (
        all(map(_has_fixed_hash, key)) if isinstance(key, tuple) else isinstance(key, (str, Number))
    )


def table_order(keys: list[Any], room: int = 0) -> list[Any]:
    """The keys by their slots, in a table that started with `room` for that many."""
    if not all(map(_has_fixed_hash, keys)):  # the order depended on addresses, so any will do
        return keys
    table = _table([], room)
    for count, key in enumerate(keys, 1):
        _insert(table, (old_hash(key) & MASK, key))
        if count * 3 >= len(table) * 2:
            table = _table(table, count * (2 if count > 50000 else 4))
    return [entry[1] for entry in table if entry]


def _table(entries: list[Any], room: int) -> list[Any]:
    table = [None] * max(8, 1 << room.bit_length())
    for entry in filter(None, entries):
        _insert(table, entry)
    return table


def _insert(table: list[Any], entry: tuple[int, Any]) -> None:
    slot = perturbation = entry[0]
    while table[slot % len(table)]:
        slot, perturbation = 5 * slot + perturbation + 1, perturbation >> 5
    table[slot % len(table)] = entry


class _OldOrder:
    """Goes before a class of dicts among the bases. Pickles name that class, and none of ours."""

    _room = 0
    _known: tuple[list[Any], list[Any]] = ([], [])  # the keys as they arrived, and in order

    def __iter__(self: Any) -> Iterator[Any]:
        arrivals = list(dict.__iter__(self))
        if len(arrivals) != len(self._known[0]) or not all(
            map(operator.is_, arrivals, self._known[0])
        ):
            object.__setattr__(self, "_known", (arrivals, table_order(arrivals, self._room)))
        return iter(self._known[1])

    def keys(self: Any) -> Any:
        return collections.abc.KeysView(self)

    def values(self: Any) -> Any:
        return collections.abc.ValuesView(self)

    def items(self: Any) -> Any:
        return collections.abc.ItemsView(self)

    def popitem(self: Any) -> Any:
        for key in self:
            return key, self.pop(key)
        raise KeyError("popitem(): dictionary is empty")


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
    """A literal started with room for its entries."""
    made = Dict(entries)
    made._room = len(entries)
    return made


class Set(set[Any]):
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
        if not set.__eq__(self, set(dict.keys(self._arrivals))):  # another method has changed it
            kept = [key for key in dict.keys(self._arrivals) if key in self]
            self._arrivals = Dict.fromkeys(kept + sorted(set.difference(self, kept), key=old_hash))
        return iter(self._arrivals)

    def pop(self) -> Any:
        for member in self:
            self.remove(member)
            return member
        raise KeyError("pop from an empty set")

    def __reduce_ex__(self, protocol: Any) -> Any:
        return set, (list(self),)

    def __repr__(self) -> str:
        return f"set({list(self)})"

    @staticmethod
    def _keeping_order(method: Any) -> Any:
        def combine(self: "Set", *others: Any) -> Any:
            others = tuple(o if isinstance(o, Sized) else list(o) for o in others)
            if (members := method(self, *others)) is NotImplemented:
                return members
            return Set(m for source in (self, *others) for m in source if m in members)

        return combine

    copy, union, __or__ = map(_keeping_order, (set.copy, set.union, set.__or__))
    difference, __sub__ = map(_keeping_order, (set.difference, set.__sub__))
    intersection, __and__ = map(_keeping_order, (set.intersection, set.__and__))
    symmetric_difference, __xor__ = map(_keeping_order, (set.symmetric_difference, set.__xor__))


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


class DefaultDict(_OldOrder, collections.defaultdict[Any, Any]):
    def __reduce_ex__(self, protocol: Any) -> Any:
        if type(self) is not DefaultDict:
            return super().__reduce_ex__(protocol)
        plain: dict[Any, Any] = {Dict: dict, Set: set}
        factory = plain.get(self.default_factory, self.default_factory)
        return collections.defaultdict, (factory,), None, None, iter(self.items())


class Counter(_OldOrder, collections.Counter[Any]):
    def __reduce_ex__(self, protocol: Any) -> Any:
        return collections.Counter if type(self) is Counter else type(self), (dict(self.items()),)
