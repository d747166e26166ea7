"""`minitheano run --draw DIR`: save each function's picture and source as it is compiled."""

import itertools
import os
import sys
import traceback
from pathlib import Path

from minitheano.backend.function import Function, observers
from minitheano.backend.names import identifier
from minitheano.graph.origin import current_origin
from minitheano.study.draw import draw_or_write_dot


def record_functions(folder: str, first_process: int) -> None:
    """Files are numbered in order. Those of a child process start with its id."""
    numbers = itertools.count(1)

    def record(function: Function) -> None:
        if _is_for_our_own_use():
            return
        origin = current_origin()
        name = identifier(function.name or f"{Path(origin.file).stem} line {origin.line}")
        process = "" if os.getpid() == first_process else f"process{os.getpid()}_"
        source = Path(folder, f"{process}{next(numbers):02}_{name}.py")
        source.write_text(function.source, encoding="utf-8")
        picture = draw_or_write_dot(function, source.with_suffix(".svg"), "svg", rewritten=True)
        print(f"minitheano: wrote {picture} and {source.name}", file=sys.stderr)

    observers.append(record)


def _is_for_our_own_use() -> bool:
    """Whether the function being compiled is one that `eval` or a study tool asked for."""
    modules = (
        frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe())
    )
    caller = next(name for name in modules if not name.startswith((__name__, "minitheano.backend")))
    return caller.startswith("minitheano.")
