"""Translate a program's Python 2 files as Python loads them. Nothing is cached on disk.

The environment variable MINITHEANO_PYTHON tells child processes what was decided: `2` or `3` if
the user said so, and `found` if the program was found to be Python 2.
"""

import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType

from .detect import evidence, is_users, local_modules, reason_for_python_2

VARIABLE = "MINITHEANO_PYTHON"
_old_files: set[Path] = set()  # the Python 2 part of a Python 3 program


def install() -> None:
    if os.environ.get(VARIABLE) != "3":
        sys.meta_path.insert(sys.meta_path.index(PathFinder), ModuleFinder())
        sys.path_hooks.append(ScriptFinder)


def _is_python_2_program() -> bool:
    return os.environ.get(VARIABLE) in ("2", "found")


class Loader(SourceFileLoader):
    """It neither reads nor writes a .pyc, which stands for a file's Python 3 meaning."""

    prologue = ""

    def get_code(self, fullname: str) -> CodeType:
        from .translate import compile_module

        return compile_module(self.get_data(self.path), Path(self.path), self.prologue)


class ModuleFinder:
    """Finds what Python would find, and gives a Python 2 file our loader."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target)
        if (
            spec
            and spec.origin
            and type(spec.loader) is SourceFileLoader
            and self._is_old(spec.origin)
        ):
            spec.loader, spec.cached = Loader(name, spec.origin), None
        return spec

    def _is_old(self, origin: str) -> bool:
        if "site-packages" in origin or not is_users(file := Path(origin).resolve()):
            return False
        if evidence(file).version == 3:
            return False
        if _is_python_2_program() or file in _old_files:
            return True
        is_package = file.name == "__init__.py"
        if reason := (evidence(file).version == 2 or is_package) and reason_for_python_2(file):
            print(
                f"minitheano: importing {file} and its own modules as Python 2 ({reason}). "
                "The rest runs as Python 3, unless you give --python2.",
                file=sys.stderr,
            )
            _old_files.update(local_modules(file))
        return bool(reason)


class ScriptFinder:
    """Makes `python SCRIPT` translate the script, here and in child processes.

    Before it runs a path, Python asks `sys.path_hooks` whether that is something to import
    `__main__` from, as a zip file is. So does multiprocessing. We say yes for a Python 2 file.
    """

    def __init__(self, path: str) -> None:
        self.path, script = path, Path(path)
        if not script.is_file() or not is_users(script):
            raise ImportError
        if not _is_python_2_program():
            if not (reason := reason_for_python_2(script.resolve())):
                raise ImportError
            print(f"minitheano: running as Python 2 ({reason}).", file=sys.stderr)
            if script.resolve() == Path(sys.argv[0]).resolve():
                os.environ[VARIABLE] = "found"
            else:  # a Python 3 program has called runpy.run_path
                _old_files.update(local_modules(script.resolve()))
        elif os.environ[VARIABLE] == "found" and evidence(script.resolve()).version == 3:
            raise ImportError

    def find_spec(self, name: str, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != "__main__":
            return None
        if sys.path[0] == self.path:  # a script has its folder there, unless Python was given -P
            is_safe = getattr(sys.flags, "safe_path", False)
            sys.path[:1] = [] if is_safe else [os.path.dirname(os.path.realpath(self.path))]
        loader = Loader(name, self.path)
        loader.prologue = "__spec__ = __package__ = __cached__ = None"  # as in any script
        return spec_from_file_location(name, self.path, loader=loader)
