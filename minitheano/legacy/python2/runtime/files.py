"""Python 2's files, which made no difference between text and bytes.

Every file here is opened as a binary file, because pickle, NumPy and Pillow need that. But its
`write` also accepts strings, and a loop over it gives strings. Translated code calls `read` through
`attributes.old`, which turns the result into a string too.
"""

import io
import os
from typing import Any

from .strings import as_bytes, as_text


class TextToo:
    """Lets a class of binary files handle strings. List it before that class among the bases."""

    def write(self, data: Any) -> int:
        return super().write(as_bytes(data))  # type: ignore[misc]

    writelines: Any = io.IOBase.writelines  # it calls our `write` for each line

    def __next__(self) -> str:
        if line := self.readline():  # type: ignore[attr-defined]
            return as_text(line)
        raise StopIteration


class StringIO(TextToo, io.BytesIO):  # type: ignore[misc]
    def __init__(self, initial: Any = b"") -> None:
        super().__init__(as_bytes(initial))


class Member(TextToo, io.BufferedReader):  # type: ignore[misc]
    """Reads one file of a zip or tar archive."""


class File:
    """Python 2's `open` and `file`. The mode chooses one of the three subclasses below."""

    def __new__(cls, name: Any, mode: str = "r", buffering: int = -1, **options: Any) -> Any:
        if options:  # such as `encoding`, in a branch that is meant for Python 3
            return open(name, mode, buffering, **options)  # noqa: SIM115
        if "U" in mode:  # "universal newlines"
            with open(name, "rb") as file:
                return StringIO(file.read().replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
        kind = _Updater if "+" in mode else _Reader if mode.startswith("r") else _Writer
        return kind.__new__(kind)

    def __init__(self, name: Any, mode: str = "r", buffering: int = -1) -> None:
        raw = io.FileIO(
            name if isinstance(name, int) else os.fspath(name), mode[0] + "+" * ("+" in mode)
        )
        super().__init__(raw)  # type: ignore[call-arg]
        self._is_unbuffered = buffering in (0, 1)

    def write(self, data: Any) -> int:
        count = super().write(data)  # type: ignore[misc]
        if self._is_unbuffered:
            self.flush()  # type: ignore[attr-defined]
        return count


class _Reader(File, TextToo, io.BufferedReader):  # type: ignore[misc]
    __new__ = io.BufferedReader.__new__  # type: ignore[assignment]


class _Writer(File, TextToo, io.BufferedWriter):  # type: ignore[misc]
    __new__ = io.BufferedWriter.__new__  # type: ignore[assignment]


class _Updater(File, TextToo, io.BufferedRandom):  # type: ignore[misc]
    __new__ = io.BufferedRandom.__new__  # type: ignore[assignment]
