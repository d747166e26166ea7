"""Find, list and copy the example scripts, for `minitheano example`.

An installed package has `examples/` and `models/` in its folder `bundled/`. In a clone of the
repository, they lie beside the package.
"""

import ast
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent


def example_scripts() -> dict[str, Path]:
    return {script.stem: script for script in sorted((ROOT / "examples").glob("[!_]*.py"))}


def summary(script: Path) -> str:
    """The first line of the script's docstring."""
    return (ast.get_docstring(ast.parse(script.read_bytes())) or "").partition("\n")[0]


def copy_examples(destination: Path) -> tuple[list[Path], list[Path]]:
    """Copy `examples/` and `models/`. Returns the files written, and those that already existed."""
    written, kept = [], []
    for source in sorted([*ROOT.glob("examples/*.py"), *ROOT.glob("models/**/*.py")]):
        target = destination / source.relative_to(ROOT)
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with target.open("xb") as file:
                file.write(source.read_bytes())
            written.append(target)
        except FileExistsError:
            kept.append(target)
    return written, kept
