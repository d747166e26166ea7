"""The course as a student has it: from the installed wheel, outside the checkout."""

import json
import os
import subprocess
from xml.etree import ElementTree

import pytest

from minitheano.cli import main
from minitheano.study.course import grader
from minitheano.study.course.skeleton import write_folder
from minitheano.study.course.stages import STAGES


@pytest.fixture
def course(interpreter, tmp_path):
    def run(*arguments, status=0, env=None):
        command = [interpreter.with_name("minitheano"), "course", *map(str, arguments)]
        env = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"} | (env or {})
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


def passed(grades):
    return [result["stage"] for result in grades["results"] if result["passed"]]


@pytest.mark.slow
def test_a_blank_course_fails_at_the_first_stage(course):
    course("init", "my work")
    said = course("check", "my work", status=1)
    assert "0 of 18 stages passed" in said and "Stage 1: as_variable is not written yet" in said
    assert "course hint 1" in said and "Variable.__init__" in course("hint", 1)


@pytest.mark.slow
@pytest.mark.parametrize("stage", STAGES[1:], ids=lambda stage: stage.topic)
def test_a_stage_needs_its_own_gaps_filled_and_no_later_ones(course, stage):
    course("init", "work", "--from-stage", stage.number)
    both = stage.number - 1, stage.number
    grades = json.loads(course("check", "work", "--json", "--stage", *both, status=1))
    assert passed(grades) == [stage.number - 1] and grades["stages"] == 2
    assert "is not written yet" in grades["results"][1]["hint"]


@pytest.mark.slow
def test_a_solved_course_passes_all(course):
    course("init", "--solved", "work")
    assert "18 of 18 stages passed" in course("check", "work")


@pytest.mark.slow
def test_the_finale_learns_and_draws(python, tmp_path):
    write_folder(tmp_path, from_stage=len(STAGES) + 1)
    python("spirals.py")
    python("words.py")
    spirals, words = (ElementTree.parse(tmp_path / f"{name}.svg") for name in ("spirals", "words"))
    assert "1000 steps: 100% right" in "".join(spirals.getroot().itertext())
    assert "saurus" in "".join(words.getroot().itertext())


def test_hints_come_one_at_a_time(capsys):
    main(["course", "hint", "2"])
    first = capsys.readouterr().out
    assert "course hint 2 2" in first and "stack" not in first
    main(["course", "hint", "2", "3"])
    assert "course hint" not in capsys.readouterr().out
    with pytest.raises(SystemExit, match="hints 1 to 3"):
        main(["course", "hint", "2", "4"])


@pytest.mark.slow
def test_init_keeps_the_work_and_puts_back_what_is_missing(course, tmp_path):
    course("init", "work")
    (tmp_path / "work/graph/op.py").write_text("mine")
    (tmp_path / "work" / STAGES[0].checks).unlink()
    assert "Wrote 1 files" in course("init", "work", "--solved")
    assert (tmp_path / "work/graph/op.py").read_text() == "mine"
    assert "TODO stage 2" in (tmp_path / "work/graph/traverse.py").read_text()
    assert (tmp_path / "work/pages/images/order.svg").exists()


def test_edited_checks_are_reported_and_change_no_grade(tmp_path):
    write_folder(tmp_path, from_stage=2)
    (tmp_path / STAGES[0].checks).unlink()
    (tmp_path / STAGES[1].checks).write_text("def test_it(): pass")
    grades = grader.grade(tmp_path, [1, 2])
    assert passed(grades) == [1] and grades["edited_checks"] == [STAGES[1].checks]


def test_a_student_can_run_one_file_of_checks(python, tmp_path):
    write_folder(tmp_path, from_stage=2)
    python("-m", "pytest", "-x", STAGES[0].checks)
    python("-m", "pytest", "-x", STAGES[1].checks, status=1)


def test_code_that_waits_is_stopped_too(tmp_path, monkeypatch):
    write_folder(tmp_path)
    (tmp_path / "graph/__init__.py").write_text("import time; time.sleep(60)")
    monkeypatch.setattr(grader, "MOST_SECONDS", 1)
    assert "endless loop" in grader.grade(tmp_path)["results"][0]["hint"]


def test_what_stands_in_the_way_is_named(tmp_path, monkeypatch):
    with pytest.raises(SystemExit, match="not a course folder"):
        main(["course", "check", str(tmp_path)])
    write_folder(tmp_path)
    with pytest.raises(SystemExit, match="Cannot write the course"):
        main(["course", "init", str(tmp_path / "train.py")])
    monkeypatch.setattr("minitheano.cli.course.find_spec", lambda name: None)
    with pytest.raises(SystemExit, match="-m pip install pytest"):
        main(["course", "check", str(tmp_path)])
