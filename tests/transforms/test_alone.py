"""`transforms/` needs only `graph/`, and is small."""

import ast
import shutil
from pathlib import Path

from tests.graph.test_small_library import GRAPH, python, units

TRANSFORMS = GRAPH.with_name("transforms")


def test_a_copy_of_the_two_folders_works_alone(tmp_path):
    for folder in (GRAPH, TRANSFORMS):
        shutil.copytree(folder, tmp_path / "minitheano" / folder.name)
    (tmp_path / "minitheano/__init__.py").touch()
    assert b"all well" in python(tmp_path, Path(__file__).with_name("lone_checks.py"))


def test_it_is_small():
    assert sum(units(ast.parse(p.read_text("utf-8"))) for p in TRANSFORMS.glob("*.py")) <= 3000
