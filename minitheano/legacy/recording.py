"""`minitheano run --draw DIR`: save each function's picture and source as it is compiled."""

import itertools
import os
import sys
from pathlib import Path

from minitheano.compiler.function import Function, observers
from minitheano.graph.names import identifier
from minitheano.messages.origin import current_origin
from minitheano.study.draw import draw_or_write_dot


def record_functions(folder: str, first_process: int) -> None:
    """Number the files in order. In a child process, their names start with its process id."""
    numbers = itertools.count(1)

    def record(function: Function) -> None:
        origin = current_origin()
        name = identifier(function.name or f"{Path(origin.file).stem} line {origin.line}")
        process = "" if os.getpid() == first_process else f"process{os.getpid()}_"
        source = Path(folder, f"{process}{next(numbers):02}_{name}.py")
        source.write_text(function.source, encoding="utf-8")
        picture = draw_or_write_dot(function, source.with_suffix(".svg"))
        print(f"minitheano: wrote {picture} and {source.name}", file=sys.stderr)

    observers.append(record)
