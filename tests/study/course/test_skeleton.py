"""The student's folder is the real source with gaps, and the pages say how to fill each."""

import ast
import re

import pytest

from minitheano.study.course.grader import further_hints
from minitheano.study.course.skeleton import HERE, find, originals, skeleton, with_gap
from minitheano.study.course.stages import STAGES, Gap

BLANK, SOLVED = skeleton(), skeleton(len(STAGES) + 1)
GAPS = {gap.name: (stage, gap) for stage in STAGES for gap in stage.gaps}


def test_a_solved_folder_has_the_real_source():
    import minitheano.graph.gradient as real

    assert originals()["graph/gradient.py"].samefile(real.__file__)
    for name, path in originals().items():
        restored = SOLVED[name].replace("from graph", "from ..graph")
        assert path.read_text("utf-8") == (restored if "transforms/" in name else SOLVED[name])


@pytest.mark.parametrize("name", GAPS)
def test_a_gap_changes_only_what_it_names_and_its_page_sets_the_task(name):
    stage, gap = GAPS[name]
    sources = SOLVED[gap.file], with_gap(SOLVED[gap.file], gap, "")
    before, after = map(ast.parse, sources)
    found = find(before, gap)
    kept, blank = map(str.splitlines, sources)
    assert ast.dump(before) != ast.dump(after)
    assert blank[: found.lineno - 1] == kept[: found.lineno - 1]
    assert blank[::-1][: len(kept) - found.end_lineno] == kept[found.end_lineno :][::-1]
    task = BLANK[stage.page].partition("## Your task")[2]
    assert name.split(".")[-1] in task and gap.file in task


@pytest.mark.parametrize("name", GAPS)
def test_no_line_of_an_answer_is_on_its_page(name):
    stage, gap = GAPS[name]
    source = SOLVED[gap.file]
    answer = set(source.splitlines()) - set(with_gap(source, gap, "").splitlines())
    assert not [line for line in answer if len(line) > 30 and line.strip() in BLANK[stage.page]]


def test_a_name_that_has_left_the_source_is_an_error():
    with pytest.raises(LookupError, match="Op.apply"):
        with_gap(SOLVED["graph/op.py"], Gap("graph/op.py", "Op.apply"), "")


def test_the_planted_bug_carries_no_mark():
    assert "TODO" not in BLANK["checking.py"].partition("def ")[0]


def test_every_stage_has_checks_commands_and_hints_and_no_link_leaves_the_folder():
    hints = (HERE / "hints.md").read_text("utf-8")
    assert re.findall("## (.*)", hints) == [f"{stage.number}. {stage.title}" for stage in STAGES]
    for stage in STAGES:
        assert stage.checks in BLANK and len(further_hints(stage.number)) >= 2
        for command in ("course init", f"--stage {stage.number} ", f"hint {stage.number} "):
            assert command in BLANK[stage.page]
        assert BLANK[stage.page].startswith(f"# {stage.number}. {stage.title}\n")
    pages = "".join(text for name, text in BLANK.items() if name.endswith(".md"))
    assert {f"pages/{target}" for target in re.findall(r"\]\((.*?)\)", pages)} <= set(BLANK)
