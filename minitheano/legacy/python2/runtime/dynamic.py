"""`exec`, `eval` and their kin, whose text is Python 2 as well."""

import builtins
import os
import sys
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any

from .functions import raw_input
from .strings import as_bytes

Space = dict[str, Any]
_made_by_exec: set[tuple[int, str]] = set()


def _code(
    source: Any, filename: str, mode: str, future: Sequence[str], *spaces: Space | None
) -> Any:
    from ..expressions import BUILTINS, CONSTRUCTORS

    if hasattr(source, "read"):
        source = source.read()
    if not isinstance(source, (str, bytes)):
        return source
    taken = [
        name for name in BUILTINS + CONSTRUCTORS for space in spaces if space and name in space
    ]
    source = as_bytes(source).strip() if mode == "eval" else as_bytes(source)
    return _compiled(source, filename, mode, tuple(future), tuple(taken))


@lru_cache(maxsize=256)
def _compiled(
    source: bytes, filename: str, mode: str, future: Sequence[str], taken: Sequence[str]
) -> Any:
    from ..translate import compile_text, decode

    if b"import _py2" in source.splitlines():  # a file that `convert` wrote
        return compile(source, filename, mode, dont_inherit=True)
    return compile_text(decode(source)[0], filename, mode, future, taken)


def eval(source: Any, outer: Space, inner: Space | None = None, future: Sequence[str] = ()) -> Any:
    return builtins.eval(_code(source, "<string>", "eval", future, outer, inner), outer, inner)


def execute(
    source: Any, outer: Space, inner: Space | None = None, future: Sequence[str] = ()
) -> None:
    exec(_code(source, "<string>", "exec", future, outer, inner), outer, inner)


def execfile(
    path: Any, outer: Space, inner: Space | None = None, future: Sequence[str] = ()
) -> None:
    exec(
        _code(Path(path).read_bytes(), os.fspath(path), "exec", future, outer, inner), outer, inner
    )


def load_source(name: str, pathname: Any, file: Any = None) -> ModuleType:
    """`imp.load_source`, with which programs read their settings from a Python file."""
    loaded = sys.modules.setdefault(name, ModuleType(name))
    loaded.__file__ = os.fspath(pathname)
    execfile(pathname, vars(loaded))
    return loaded


def execute_in_function(
    source: Any, outer: Space, inner: Space, variables: list[str], future: Sequence[str] = ()
) -> Space:
    """Returns the function's variables. Python 3 looks for any other name in the module."""
    after = dict(inner)
    execute(source, outer, after, future)
    for name in after.keys() - inner.keys() - set(variables):
        if (
            outer.get(name, after[name]) is not after[name]
            and (id(outer), name) not in _made_by_exec
        ):
            raise NameError(
                f"This `exec` makes a local variable {name!r}, which the module has too. "
                f"Write `{name} = None` before it."
            )
        _made_by_exec.add((id(outer), name))
        outer[name] = after[name]
    return after


def input(prompt: Any = "") -> Any:
    return eval(raw_input(prompt), {})
