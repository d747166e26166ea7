"""The Python in each page runs as one session, and prints what the page says."""

import doctest
import os
import re
import shutil
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest

from minitheano.study.course.skeleton import write_folder
from minitheano.study.course.stages import STAGES

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(?:python|pycon)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COURSE = {ROOT / "minitheano/study/course" / stage.page: stage for stage in STAGES}
PAGES = [
    ROOT / "README.md",
    *sorted((ROOT / "docs").rglob("*.md")),
    *sorted((ROOT / "minitheano/study/course/pages").glob("*.md")),
]
RUNNER = """
import doctest, sys
flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
sys.exit(doctest.testfile("page.txt", module_relative=False, optionflags=flags).failed)
"""


def as_session(block):
    """A plain script becomes one doctest line, whose output is not checked."""
    if block.startswith(">>>"):
        return block
    return f">>> print('ran'); exec({block!r})\nran...\n"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name
)
def test_the_code_runs(page, python, tmp_path):
    session = "\n".join(map(as_session, BLOCK.findall(page.read_text())))
    assert doctest.DocTestParser().get_examples(session)
    (tmp_path / "page.txt").write_text(session)
    if page in COURSE:  # it runs in the folder of a student who has just done its task
        write_folder(tmp_path, from_stage=COURSE[page].number + 1)
    python("-c", RUNNER)

    # A picture that a page draws and also shows must be the one that its code gives today.
    for target in re.findall(r"!\[.*?\]\((.*?\.svg)\)", page.read_text()):
        shown, drawn = page.parent / target, tmp_path / Path(target).name
        if drawn.exists():
            if os.environ.get("MINITHEANO_REDRAW"):
                shutil.copy(drawn, shown)
            assert words_in(shown) == words_in(drawn), "Run again with MINITHEANO_REDRAW=1."


def words_in(svg):
    """Fonts and versions of Graphviz move the boxes, but leave their text alone."""
    return sorted(
        word
        for text in ElementTree.parse(svg).iterfind(".//{*}text")
        for word in (text.text or "").split()
    )


@pytest.mark.slow
def test_the_notebook_runs_and_displays_each_tool(tmp_path):
    import nbformat  # here, so that the other tests need not load Jupyter
    from nbclient import NotebookClient

    notebook = nbformat.read(ROOT / "docs" / "tour.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = Counter(kind for output in outputs for kind in output.get("data", {}))
    assert shown["image/svg+xml"] >= 6 and shown["text/latex"] >= 3 and shown["text/html"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
