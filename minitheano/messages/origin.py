"""Record where each node came from, so that error messages and pictures can point to it.

A node's *origin* is the line of the user's program that built it, found by looking up the call
stack, and the `name_scope` blocks around that line. A node that `grad` or a rewrite builds inherits
the origin of the node that it was derived from.
"""

import linecache
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, NamedTuple

from minitheano.graph.node import Apply
from minitheano.graph.op import Op
from minitheano.graph.variables import Variable


class Origin(NamedTuple):
    file: str = ""
    line: int = 0
    scope: tuple[str, ...] = ()
    backward: bool = False  # built by `grad`, as the derivative of that line

    def __str__(self) -> str:
        text = linecache.getline(self.file, self.line).strip()
        return f"{self.file}, line {self.line}" + (f": {text}" if text else "")


_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep
_EXAMPLES = _PACKAGE + "bundled"  # installed inside the package, but the user's code all the same
_scope: ContextVar[tuple[str, ...]] = ContextVar("scope", default=())
_inherited: ContextVar[Origin | None] = ContextVar("inherited", default=None)


@contextmanager
def holding(variable: ContextVar[Any], value: Any) -> Iterator[Any]:
    """Set a context variable to `value` for the length of a `with` block."""
    token = variable.set(value)
    try:
        yield value
    finally:
        variable.reset(token)


def current_origin() -> Origin:
    """The origin of a node built now: the innermost line that is not minitheano's own."""
    if inherited := _inherited.get():
        return inherited
    frame = sys._getframe()
    while frame.f_back and _is_in_the_package(frame.f_code.co_filename):
        frame = frame.f_back
    return Origin(frame.f_code.co_filename, frame.f_lineno, _scope.get())


@cache
def _is_in_the_package(file: str) -> bool:
    return file.startswith(_PACKAGE) and not file.startswith(_EXAMPLES)


@contextmanager
def name_scope(name: str) -> Iterator[None]:
    """Group the operations built inside the block under `name`. Scopes nest.

    >>> with theano.name_scope("layer"):
    ...     T.tanh(T.vector()).scope
    ('layer',)
    """
    with holding(_scope, (*_scope.get(), str(name))):
        yield


def inheriting(origin: Origin) -> AbstractContextManager[Any]:
    """Give this `origin` to all nodes built inside the `with` block."""
    return holding(_inherited, origin)


def node_from(origin: Origin, op: Op, inputs: Iterable[Variable], types: Any = None) -> Apply:
    """A new node with this `origin`, in place of the line that is running now."""
    with inheriting(origin):
        return Apply(op, inputs, types)


def node_like(node: Apply, op: Op, inputs: Iterable[Variable]) -> Apply:
    """A new node that has the origin of `node`, and outputs with the same types and names."""
    copy = node_from(node.origin, op, inputs, [output.type for output in node.outputs])
    for old, new in zip(node.outputs, copy.outputs, strict=True):
        new.name = old.name
    return copy
