"""Folders that the first release wrote can still be checked, and can go on to part two.

The archive holds what that release's `course init` wrote with no option, with `--from-stage 6` and
with `--solved`, less the pictures. Their graph/ is older than ours, and they have no transforms/.
"""

import tarfile
from pathlib import Path

import pytest

from minitheano.cli import main
from minitheano.study.course.grader import grade
from minitheano.study.course.skeleton import write_folder

pytestmark = pytest.mark.slow


@pytest.fixture
def released(tmp_path):
    with tarfile.open(Path(__file__).with_name("released_folders.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


@pytest.mark.parametrize("name, passed", [("blank", 0), ("half", 5)])
def test_an_unfinished_folder_fails_at_its_first_gap(released, name, passed):
    grades = grade(released / name)
    assert (grades["passed"], grades["stages"]) == (passed, 10)
    assert "is not written yet" in grades["results"][passed]["hint"]


def test_a_solved_folder_passes_and_is_offered_part_two(released, capsys):
    folder = released / "solved"
    with pytest.raises(SystemExit, match="0"):
        main(["course", "check", str(folder)])
    said = capsys.readouterr().out
    assert "10 of 10 stages passed" in said and "There is a part two" in said

    before = {file: file.read_bytes() for file in folder.rglob("*.*")}
    write_folder(folder, from_stage=19)
    assert {file: file.read_bytes() for file in before} == before
    assert grade(folder, range(11, 19))["passed"] == 8
