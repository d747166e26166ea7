"""Translate a program's Python 2 files as Python loads them.

`install` adds two hooks to Python's import system. `ScriptFinder` catches the script itself, and
`ModuleFinder` catches the modules that it imports. Both hand a Python 2 file to our `Loader`.

The environment variable MINITHEANO_PYTHON tells child processes what was decided. It is `2` or `3`
if the user gave a flag, and `found` if `detect.py` found the program to be Python 2.
"""

import ast
import os
import re
import sys
import traceback
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import ClassVar

from ..scripts import become_python
from .detect import is_python_3, is_users, parsed, reason_for_python_2

VARIABLE = "MINITHEANO_PYTHON"


def install() -> None:
    if os.environ.get(VARIABLE) != "3":
        sys.meta_path.insert(sys.meta_path.index(PathFinder), ModuleFinder())
        sys.path_hooks.append(ScriptFinder)


def is_python_2_program() -> bool:
    return os.environ.get(VARIABLE) in ("2", "found")


class Loader(SourceFileLoader):
    """Translates a file each time that it is loaded.

    We write no .pyc file, because plain Python 3 would later take it for its own compiled code.
    """

    translated: ClassVar[set[Path]] = set()

    def get_code(self, fullname: str) -> CodeType:
        from .translate import compile_module

        self.translated.add(Path(self.path))
        return compile_module(self.get_data(self.path), Path(self.path))


class ScriptLoader(Loader):
    """Loads the script. Python runs it as a module, so clear three variables that scripts lack."""

    def get_code(self, fullname: str) -> CodeType:
        self.code = super().get_code(fullname)
        start = "__spec__ = __package__ = __cached__ = None; exec(__loader__.code)"
        return compile(start, __file__, "exec")


class ModuleFinder:
    """Finds what Python would find, and gives a Python 2 file our loader."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target)
        if spec and type(spec.loader) is SourceFileLoader and self._is_old(spec.loader.path):
            spec.loader, spec.cached = Loader(name, spec.loader.path), None
        return spec

    def _is_old(self, origin: str) -> bool:
        if "site-packages" in origin:  # most imports end here, so this quick test comes first
            return False
        if not is_users(file := Path(origin).resolve()) or is_python_3(file):
            return False
        if is_python_2_program():
            return True
        # A Python 3 program is importing the file. It may still be a Python 2 library.
        importer, line = _importer()
        if importer in Loader.translated:
            return True
        if _is_caught(importer, line, "Syntax" if parsed(file)[1] else "Import|Module|Name"):
            return False
        if reason := reason_for_python_2(file, is_main=False):
            print(
                f"minitheano: importing {file} and its own modules as Python 2 ({reason}). "
                "The rest runs as Python 3, unless you give --python2.",
                file=sys.stderr,
            )
        return bool(reason)


def _importer() -> tuple[Path, int]:
    """The user's file and line that the import in progress came from."""
    for frame, line in traceback.walk_stack(None):
        if (file := Path(frame.f_code.co_filename)).is_file() and is_users(file):
            return file, line
    return Path(), 0


def _is_caught(file: Path, line: int, errors: str) -> bool:
    """Whether a `try` around the line catches such errors. Then Python 3 can run the program."""
    return any(
        not handler.type or re.search(f"{errors}|Exception", ast.unparse(handler.type))
        for node in ast.walk(parsed(file)[0])
        if isinstance(node, ast.Try)
        for handler in node.handlers
        if node.lineno <= line < handler.lineno
    )


class ScriptFinder:
    """Makes `python SCRIPT` translate the script, here and in child processes.

    Python can run a zip file as well as a script. To find out which it has been given, it calls
    each of `sys.path_hooks` with the path. A hook declines by raising ImportError. If a hook
    accepts, Python asks it for the module `__main__`. This hook accepts a Python 2 script.
    """

    def __init__(self, path: str) -> None:
        self.path, script = path, Path(path)
        if not script.is_file() or not is_users(script):
            raise ImportError
        if not is_python_2_program():
            if not (reason := reason_for_python_2(script.resolve())):
                raise ImportError
            print(f"minitheano: running as Python 2 ({reason}).", file=sys.stderr)
        elif os.environ[VARIABLE] == "found" and is_python_3(script.resolve()):
            raise ImportError
        if sys._getframe().f_back is None:  # no caller: Python itself is starting the script
            os.environ[VARIABLE] = os.environ.get(VARIABLE) or "found"
            if not sys.flags.bytes_warning:
                # Restart Python, with two settings that can be made only as it starts. With -bb,
                # comparing bytes with text raises. The seed gives sets one order in every run.
                become_python(["-bb", *sys.orig_argv[1:]], {"PYTHONHASHSEED": "0", **os.environ})

    def find_spec(self, name: str, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != "__main__":
            return None
        # Python has put the script on its path, as it would a zip file. A script's folder belongs
        # there instead, unless Python was given -P.
        if sys.path[0] == self.path:
            is_safe = getattr(sys.flags, "safe_path", False)
            sys.path[:1] = [] if is_safe else [os.path.dirname(os.path.realpath(self.path))]
        return spec_from_file_location(name, self.path, loader=ScriptLoader(name, self.path))
