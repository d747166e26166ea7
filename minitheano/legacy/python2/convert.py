"""`minitheano convert`: a Python 3 copy of a Python 2 file or folder."""

import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from .detect import is_python_3
from .translate import compile_module, translate

RUNTIME_LINK = Path(__file__).parent.parent / "alias_path" / "_py2.py"


def convert(source: Path, out: Path) -> tuple[list[Path], list[SyntaxError]]:
    """Returns the files that were translated, and the errors of those that could not be.

    Every other file is copied as it is. `out` must not exist, and appears only once it is whole.
    """
    if not source.exists():
        raise FileNotFoundError(f"{source} does not exist.")
    if source.is_file() and out.is_dir():
        out = out / source.name
    if os.path.lexists(out) and not (
        out.is_dir() and not out.is_symlink() and not any(out.iterdir())
    ):
        raise FileExistsError(f"{out} exists already, and nothing is overwritten.")
    if out.resolve().is_relative_to(source.resolve()):
        raise FileExistsError(f"{out} is inside {source}. Choose a place outside it.")
    translated: list[Path] = []
    errors: list[SyntaxError] = []

    def copy(original: str | Path, target: str | Path) -> None:
        original, target = Path(original), Path(target)
        if not (original == source or _is_python(original)) or is_python_3(original):
            shutil.copy2(original, target)
            return
        try:
            compile_module(original.read_bytes(), original)
        except SyntaxError as error:
            errors.append(error)
            shutil.copy2(original, target)
            return
        text, _ = translate(original.read_bytes(), original)
        target.write_text(text, encoding="utf-8")
        shutil.copymode(original, target)
        translated.append(original)
        if "import _py2\n" in text:
            users.add(
                out.parent if original == source else out / original.parent.relative_to(source)
            )

    users: set[Path] = set()  # the folders whose files import the runtime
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
    for folder in users | ({out} if users and source.is_dir() else set()):
        if not os.path.lexists(folder / RUNTIME_LINK.name):
            shutil.copyfile(RUNTIME_LINK, folder / RUNTIME_LINK.name)
    return translated, errors


def _is_python(file: Path) -> bool:
    if file.suffix or not file.is_file():
        return file.suffix == ".py"
    with file.open("rb") as stream:
        first_line = stream.readline(200)
    return first_line.startswith(b"#!") and b"python" in first_line


def _repair_links(source: Path, draft: Path, copy: Callable[[Path, Path], None]) -> None:
    """A link that leads out of the folder must still lead there. One to Python becomes a copy."""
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
