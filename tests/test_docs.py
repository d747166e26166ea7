"""The Python in each page runs as one session, and prints what the page says."""

import doctest
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(?:python|pycon)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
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
    python("-c", RUNNER)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
