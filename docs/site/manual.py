"""Lay the repository's pages out for Sphinx, and run it. A broken reference fails the build.

Each page keeps its path, so the links that work in the repository work on the site.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from docs.site import reference
from docs.site.bundle import HERE, ROOT

COURSE = Path("minitheano/study/course/pages")
LINK = re.compile(r"(?<=\]\()(?!\w+:|#)[^)#\s]+")  # the path in [text](path#anchor)
CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
PICTURES = (".svg", ".png")
OPEN_THE_PLAYGROUND = (
    '<a class="playground" href="../playground/index.html">Open the playground</a>'
)


def build(source: Path, site: Path) -> None:
    pages = [Path("README.md"), Path("CHANGELOG.md")]
    for pattern in ["docs/**/*.md", "docs/*.ipynb", f"{COURSE}/*.md"]:
        pages += [file.relative_to(ROOT) for file in sorted(ROOT.glob(pattern))]
    for page in pages:
        add_page(page, source)
    reference.write(source / "api")
    with (source / "index.md").open("a", encoding="utf-8") as index:
        index.write(contents(pages))

    options = [
        "--quiet",
        "--fail-on-warning",
        "--conf-dir",
        HERE,
        "--doctree-dir",
        source / ".cache",
    ]
    subprocess.run([sys.executable, "-m", "sphinx", *options, source, site], check=True)


def staged(path: Path) -> Path:
    return Path("index.md") if path == Path("README.md") else path


def add_page(page: Path, source: Path) -> None:
    """Copy a page and its pictures. Any other file that it links to becomes a page of its own."""
    text = (ROOT / page).read_text(encoding="utf-8")
    code = [match.span() for match in CODE.finditer(text)]

    def follow(link: re.Match[str]) -> str:
        if any(start <= link.start() < end for start, end in code):
            return link[0]
        target = Path(os.path.normpath(page.parent / link[0]))
        (source / target).parent.mkdir(parents=True, exist_ok=True)
        if target.suffix in PICTURES:
            shutil.copy(ROOT / target, source / target)
        elif target.suffix not in (".md", ".ipynb"):
            target = add_listing(target, source)
        return Path(os.path.relpath(staged(target), page.parent)).as_posix()

    text = LINK.sub(follow, text)
    if page == Path("docs/playground.md"):  # only on the site is there a playground to link to
        text = text.replace("\n\n", f"\n\n{OPEN_THE_PLAYGROUND}\n\n", 1)
    (source / page).parent.mkdir(parents=True, exist_ok=True)
    (source / staged(page)).write_text(text, encoding="utf-8")


def add_listing(path: Path, source: Path) -> Path:
    """A page that shows a file, or each Python file of a folder."""
    lines = ["---", "orphan: true", "nosearch: true", "---", f"# `{path.as_posix()}`"]
    is_folder = (ROOT / path).is_dir()
    for file in sorted((ROOT / path).glob("*.py")) if is_folder else [ROOT / path]:
        lines += [f"## `{file.name}`"] * is_folder
        language = "python" if file.suffix == ".py" else "text"
        lines += [f"`````{language}", file.read_text(encoding="utf-8"), "`````"]
    page = path.with_name(f"{path.name}.md")
    (source / page).write_text("\n".join(lines), encoding="utf-8")
    return page


def contents(pages: list[Path]) -> str:
    """The sidebar. The manual is in the order of the README's table."""
    table = (ROOT / "README.md").read_text(encoding="utf-8").rpartition("## Docs")[2]
    rank = {Path(link): place for place, link in enumerate(LINK.findall(table))}
    sections: dict[str, list[Path]] = {"Manual": []}
    for page in sorted(pages[1:], key=lambda p: (rank.get(p, len(rank)), p.stem != "README", p)):
        caption = {COURSE: "Course", Path("docs/guide"): "How it works"}.get(page.parent, "Manual")
        sections.setdefault(caption, []).append(page)
    sections["Reference"] = [Path("api/index.rst")]
    return "".join(
        f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n"
        + "".join(f"{page.with_suffix('').as_posix()}\n" for page in members)
        + "```\n"
        for caption, members in sections.items()
    )
