"""The course as a student has it: from the installed wheel, outside the checkout."""

import json
import os
import subprocess

import pytest

from minitheano.cli import main
from minitheano.study.course import grader
from minitheano.study.course.skeleton import originals, write_folder
from minitheano.study.course.stages import STAGES

ONE_BY_ONE = """\
        for k, variable in enumerate(self.program.updates):
            values = [shared.storage for shared in self.program.shared]
            variable.storage = self.code(*inputs, *values)[count + k]
"""
PARENTS_FIRST = """\
    for variable in outputs:
        if variable.owner:
            yield variable.owner
            yield from walk(variable.owner.inputs, stop, inputs_of)
    return
"""
ADD_UP = "adjoints[operand] + share if operand in adjoints else share"
PRODUCT = "Dot(from_a)(a_transposed, g)"
WALK = "    seen: set[Apply] = set()\n"

# The stage, the file, what is right, what a student writes instead, and words of the hint.
MISTAKES = {
    "forgetting g": (4, "arithmetic", "x: g / x", "x: 1 / x", "log forgets g"),
    "NumPy in a rule": (4, "arithmetic", "x: g * out)", "x: g * np.exp(x))", "cannot call NumPy"),
    "= for +=": (5, "gradient", ADD_UP, "share", "`=` where `+=`"),
    "walking forwards": (5, "gradient", "in reversed(", "in list(", "wrong order"),
    "a node too early": (2, "traverse", WALK, PARENTS_FIRST, "wrong order"),
    "one row for the sum": (6, "gradient", "Sum.over(share, added)", "share[0]", "wrong values"),
    "an unsummed broadcast": (
        6,
        "gradient",
        "Sum.over(share, stretched, keepdims=True)",
        "share",
        "broadcast unsummed",
    ),
    "a transposed product": (7, "products", PRODUCT, "Dot(from_a)(a, g)", "transposed"),
    "a rotated by k": (7, "products", "_rotate(a, from_a)", "_rotate(a, self.depth)", "rotate it"),
    "b rotated by j": (7, "products", "_rotate(b, self.depth)", "_rotate(b, from_b)", "rotate it"),
    "updates one after another": (
        8,
        "program",
        "        self.store(results[count:])\n",
        ONE_BY_ONE,
        "one after another",
    ),
    "an endless loop": (2, "traverse", WALK, "    while True: pass\n", "endless loop"),
    "a loop on import": (1, "op", "class Op:", "while True: pass\nclass Op:", "graph/op.py, line"),
    "a syntax error": (1, "op", "class Op:", "class Op", "cannot read graph/op.py, line"),
    "a typo": (3, "elementwise", "self.function(*values)", "self.funtion(*values)", "funtion"),
    "a forgotten debugger": (2, "traverse", WALK, "    import pdb; pdb.set_trace()\n", "pdb"),
    "exit": (2, "traverse", WALK, "    import os; os._exit(0)\n", "ended early"),
    "the finished library": (
        2,
        "traverse",
        WALK,
        "    from minitheano.graph.traverse import walk\n",
        "imports minitheano",
    ),
}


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
@pytest.mark.parametrize("stage", STAGES, ids=lambda stage: stage.topic)
def test_each_stage_that_is_solved_passes_one_more(course, stage):
    course("init", "my work", *(["--from-stage", stage.number] if stage.number > 1 else []))
    grades = json.loads(course("check", "my work", "--json", status=1))
    assert (grades["passed"], grades["stages"]) == (stage.number - 1, 10)
    assert passed(grades) == list(range(1, stage.number))
    assert "is not written yet" in grades["results"][stage.number - 1]["hint"]


@pytest.mark.slow
def test_a_solved_course_passes_all(course):
    course("init", "--solved", "work")
    assert "10 of 10 stages passed" in course("check", "work")


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_has_one_place_in_the_source(mistake):
    _, module, right, _, _ = MISTAKES[mistake]
    assert originals()[f"graph/{module}.py"].read_text("utf-8").count(right) == 1


@pytest.mark.slow
@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_gets_its_hint(course, tmp_path, mistake):
    number, module, right, wrong, words = MISTAKES[mistake]
    write_folder(tmp_path, from_stage=number + 1)
    file = tmp_path / f"graph/{module}.py"
    file.write_text(file.read_text("utf-8").replace(right, wrong), "utf-8")
    # These settings would turn the checks' asserts off, or choose among them.
    said = course("check", ".", status=1, env={"PYTHONOPTIMIZE": "1", "PYTEST_ADDOPTS": "-k none"})
    assert f"{number - 1} of 10 stages passed" in said
    assert words in said.partition(f"Stage {number}: ")[2] and "Traceback" not in said


@pytest.mark.slow
def test_init_keeps_the_work_and_puts_back_what_is_missing(course, tmp_path):
    course("init", "work")
    (tmp_path / "work/graph/op.py").write_text("mine")
    (tmp_path / "work" / STAGES[0].checks).unlink()
    assert "Wrote 1 files" in course("init", "work", "--solved")
    assert (tmp_path / "work/graph/op.py").read_text() == "mine"
    assert "TODO stage 2" in (tmp_path / "work/graph/traverse.py").read_text()
    assert (tmp_path / "work/pages/images/order.svg").exists()


def test_checks_that_are_gone_or_skipped_do_not_pass_and_edits_are_reported(tmp_path):
    write_folder(tmp_path, from_stage=5)
    (tmp_path / STAGES[0].checks).unlink()
    (tmp_path / STAGES[1].checks).write_text("")
    (tmp_path / STAGES[2].checks).write_text("import pytest\ndef test_it(): pytest.skip()")
    grades = grader.grade(tmp_path)
    assert passed(grades) == [4] and "is missing" in grades["results"][0]["hint"]
    assert grades["edited_checks"] == [STAGES[1].checks, STAGES[2].checks]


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
