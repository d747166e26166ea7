"""Write a student's folder: the source of `graph/` and `transforms/`, with gaps cut out of it."""

import ast
import textwrap
from pathlib import Path

from minitheano.study.course.stages import STAGES, STARTS, Gap

HERE = Path(__file__).parent


def originals() -> dict[str, Path]:
    """Each file of a solved folder, and where it comes from."""
    places = {name: HERE.parents[1] / name for name in ("graph", "transforms")}
    places |= {"pages": HERE / "pages", "": HERE / "folder"}
    return {
        Path(folder, path.relative_to(source)).as_posix(): path
        for folder, source in places.items()
        for path in sorted(source.rglob("*"))
        if path.suffix in (".py", ".md", ".svg", ".ini", ".txt")
    }


def skeleton(from_stage: int = 1) -> dict[str, str]:
    """The text of each file, with the stages before `from_stage` already solved."""
    texts = {
        # In a student's folder, graph/ and transforms/ have no package around them.
        name: path.read_text("utf-8").replace("from ..graph", "from graph")
        for name, path in originals().items()
    }
    for stage in STAGES[from_stage - 1 :]:
        for gap in stage.gaps:
            texts[gap.file] = with_gap(texts[gap.file], gap, f"TODO stage {stage.number}")
    return texts


def write_folder(folder: Path, from_stage: int = 1) -> tuple[list[str], list[str]]:
    """Write the files that are not there yet. Returns those written, and those that were kept."""
    written, kept = [], []
    for name, text in skeleton(from_stage).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        try:
            with (folder / name).open("x", encoding="utf-8") as file:
                file.write(text)
            written.append(name)
        except FileExistsError:
            kept.append(name)
    return written, kept


def with_gap(source: str, gap: Gap, mark: str) -> str:
    """`source` without the code that `gap` names. Signatures and docstrings stay."""
    found = find(ast.parse(source), gap)
    lines = source.splitlines(keepends=True)
    start = STARTS.get(gap.name, "")
    rules = [node for node in ast.walk(found) if isinstance(node, ast.Lambda)]
    if isinstance(found, ast.Assign) and rules:
        # An op's definition runs on import, so its gap must not raise an error. Replace only the
        # body of its rule, by `...` or by a wrong formula from `STARTS`, which the student's
        # gradient checker has to find. `ast` counts columns in bytes.
        rule = rules[0].body
        line = lines[rule.lineno - 1].encode()
        blank = line[: rule.col_offset] + (start or "...").encode() + line[rule.end_col_offset :]
        lines[rule.lineno - 1] = (
            blank.decode() if start else f"{blank.decode().rstrip()}  # {mark}\n"
        )
        return "".join(lines)

    first: ast.stmt = found
    if isinstance(found, ast.FunctionDef):
        first = found.body[1 if ast.get_docstring(found) else 0]
    code = f'{start}raise NotImplementedError("{mark}: {gap.name}")\n'
    lines[first.lineno - 1 : found.end_lineno] = [textwrap.indent(code, " " * first.col_offset)]
    return "".join(lines)


def find(module: ast.Module, gap: Gap) -> ast.stmt:
    """The definition or assignment that `gap` names."""
    scope = module.body
    for name in gap.name.split("."):
        matches = [statement for statement in scope if _name_of(statement) == name]
        if len(matches) != 1:
            raise LookupError(f"{gap.file} must define {gap.name} exactly once.")
        scope = getattr(matches[0], "body", [])
    return matches[0]


def _name_of(statement: ast.stmt) -> str | None:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.Assign(targets=[ast.Name(id=name) | ast.Attribute(attr=name)]):
            return name
    return None
