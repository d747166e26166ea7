"""`exec`, `eval` and `execfile`, which run Python 2 source while the program is running.

That source must be translated too. The translator passes these functions the global variables
(`outer`), the local ones (`inner`), and what the calling file imports from `__future__`.
"""

import builtins
import os
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from ..changed import BUILTINS, CALLED
from .functions import raw_input
from .strings import as_bytes

Space = dict[str, Any]
_made_by_exec: set[tuple[int, str]] = set()  # the id of a module's variables, and a name there


def _run(
    mode: str,
    source: Any,
    outer: Space,
    inner: Space | None = None,
    future: Sequence[str] = (),
    filename: str = "<string>",
) -> Any:
    """Run a string, an open file or a code object. `mode` is "eval" or "exec"."""
    from ..translate import compile_text  # only now, because the parser is slow to load

    if hasattr(source, "read"):
        source = source.read()
    if isinstance(source, (str, bytes)):
        taken = (n for n in BUILTINS + CALLED for space in (outer, inner) if space and n in space)
        source = compile_text(as_bytes(source), filename, mode, tuple(future), tuple(taken))
    return builtins.eval(source, outer, inner)


eval: Any = partial(_run, "eval")
execute: Any = partial(_run, "exec")


def execfile(path: Any, *spaces: Any, **options: Any) -> None:
    execute(Path(path).read_bytes(), *spaces, filename=os.fspath(path), **options)


def load_source(name: str, pathname: Any, file: Any = None) -> ModuleType:
    """`imp.load_source`, with which programs read their settings from a Python file."""
    loaded = sys.modules.setdefault(name, ModuleType(name))
    loaded.__file__ = os.fspath(pathname)
    execfile(pathname, vars(loaded))
    return loaded


def execute_in_function(
    source: Any, outer: Space, inner: Space, variables: list[str], future: Sequence[str] = ()
) -> Space:
    """An `exec` inside a function, whose own `variables` are listed. Returns the local variables.

    Python 2 let such code create a new local variable. Python 3 fixes a function's variables when
    it compiles the function, and looks for any other name in the module. So we put the new variable
    into the module.
    """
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
