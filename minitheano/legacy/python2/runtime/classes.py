"""Classes, generators and `raise`, where Python 2 treated them differently."""

import functools
import operator
from collections.abc import Callable, Generator
from typing import Any

from ..changed import OLD_METHODS


def old_class(name: str, bases: tuple[type, ...], body: dict[str, Any]) -> Any:
    """Make a class. An old special method, such as `next`, also gets its new name, `__next__`."""
    for old, new in OLD_METHODS.items():
        if callable(body.get(old)):
            body.setdefault(new, _calling(old))
    if "__cmp__" in body:
        for relation in ("__lt__", "__le__", "__eq__", "__ne__", "__gt__", "__ge__"):
            body.setdefault(relation, _comparing(getattr(operator, relation)))
    if "__eq__" in body:  # Python 3 would make the instances unhashable
        body.setdefault("__hash__", bases[0].__hash__ if bases else object.__hash__)
    return body.get("__metaclass__", type)(name, bases, body)


def _calling(old: str) -> Callable[..., Any]:
    """A method that calls the method named `old`, even if a subclass has overridden that."""

    def method(self: Any, *arguments: Any) -> Any:
        result = getattr(self, old)(*arguments)
        return bool(result) if old == "__nonzero__" else result

    return method


def _comparing(relation: Callable[[Any, int], bool]) -> Callable[[Any, Any], Any]:
    """A method such as `__lt__`, made from `__cmp__`, whose result is below, at or above zero."""

    def method(self: Any, other: Any) -> Any:
        sign = self.__cmp__(other)
        return sign if sign is NotImplemented else relation(sign, 0)

    return method


def generator(function: Callable[..., Generator[Any, Any, Any]]) -> Callable[..., Any]:
    """Let a StopIteration inside a generator end it quietly. Python 3 raises a RuntimeError."""

    @functools.wraps(function)
    def quietly(*arguments: Any, **options: Any) -> Generator[Any, Any, None]:
        try:
            yield from function(*arguments, **options)
        except RuntimeError as error:
            if not isinstance(error.__cause__, StopIteration):
                raise

    return quietly


def exception(kind: Any, value: Any, traceback: Any = None) -> BaseException:
    """What `raise kind, value, traceback` raised."""
    if isinstance(kind, BaseException):
        value = kind
    elif not isinstance(value, kind):
        value = kind(*(() if value is None else value if isinstance(value, tuple) else (value,)))
    return value.with_traceback(traceback)
