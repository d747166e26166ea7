"""`minitheano convert`: a Python 3 copy of a Python 2 file or folder."""

import os
import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .detect import is_python_3
from .translate import compile_module, translate

RUNTIME_LINK = Path(__file__).parent.parent / "alias_path" / "_py2.py"


def convert(source: Path, out: Path) -> tuple[list[Path], list[SyntaxError]]:
    """Copy the file or folder `source` to `out`, translating each Python 2 file.

    Returns the files that were translated, and the errors of those that could not be.

    Every other file is copied as it is. `out` must not exist yet, or be an empty folder. The copy
    is made under a temporary name and renamed at the end, so a failure leaves nothing behind.
    """
    if not source.exists():
        raise FileNotFoundError(f"{source} does not exist.")
    if source.is_file() and out.is_dir():
        out = out / source.name
    if out.is_symlink() or (any(out.iterdir()) if out.is_dir() else out.exists()):
        raise FileExistsError(f"{out} exists already, and nothing is overwritten.")
    if out.resolve().is_relative_to(source.resolve()):
        raise FileExistsError(f"{out} is inside {source}. Choose a place outside it.")
    translated: list[Path] = []
    errors: list[SyntaxError] = []
    users: set[Path] = set()  # the folders of the copy whose files import the runtime

    def copy(original: Any, target: Any) -> None:
        original = Path(original)
        if (original == source or _is_python(original)) and not is_python_3(original):
            try:
                compile_module(data := original.read_bytes(), original)
            except SyntaxError as error:
                errors.append(error)
            else:
                text, _ = translate(data, original)
                Path(target).write_text(text, encoding="utf-8")
                shutil.copymode(original, target)
                translated.append(original)
                if "import _py2\n" in text:
                    users.add((out / original.relative_to(source)).parent)
                return
        shutil.copy2(original, target)

    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent) as scratch:
        draft = Path(scratch, "draft")
        if source.is_dir():
            shutil.copytree(source, draft, symlinks=True, copy_function=copy)
            _repair_links(source, draft, copy)
        else:
            copy(source, draft)
        if out.is_dir():
            out.rmdir()
        draft.rename(out)
    if users and source.is_dir():
        users.add(out)
    for folder in users:
        if not os.path.lexists(folder / RUNTIME_LINK.name):
            shutil.copyfile(RUNTIME_LINK, folder / RUNTIME_LINK.name)
    return translated, errors


def _is_python(file: Path) -> bool:
    if file.suffix or not file.is_file():
        return file.suffix == ".py"
    with file.open("rb") as stream:  # a script may have no suffix
        return bool(re.match(b"#!.*python", stream.readline(200)))


def _repair_links(source: Path, draft: Path, copy: Callable[[Path, Path], None]) -> None:
    """Make each symbolic link in the copy lead to the right file.

    A link within the folder stays within the copy. A link that leaves the folder keeps its target,
    unless that is a Python file. Such a file needs translating, so it is copied in.
    """
    for link in [path for path in draft.rglob("*") if path.is_symlink()]:
        original = source / link.relative_to(draft)
        target = Path(os.path.realpath(original))
        link.unlink()
        if target.is_relative_to(source.resolve()):
            link.symlink_to(os.path.relpath(target, original.parent.resolve()))
        elif target.is_file() and _is_python(original):
            copy(original, link)
        else:
            link.symlink_to(target)
