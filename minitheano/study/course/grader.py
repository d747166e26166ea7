"""Grade a student's folder, for `minitheano course check`.

The checks are pytest tests. The student has a copy to read and to debug with, but the grader runs
the course's own. They run in a separate process, because the student's code may hang or exit. For
each stage, the result is a pass or one hint.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from minitheano.study.course.skeleton import HERE, originals
from minitheano.study.course.stages import PART_ONE, STAGES, Stage

# The checks stop an endless loop themselves. This limit is for code that waits, or that catches
# the exception which is meant to stop it.
MOST_SECONDS = 600


def grade(folder: Path, numbers: Sequence[int] = ()) -> dict[str, Any]:
    """What `minitheano course check --json` prints, for the stages with these `numbers`.

    With no numbers, all the folder's stages are graded. A folder with no transforms/ was made by an
    earlier minitheano, and has only the first ten stages, which are `PART_ONE`.
    """
    stages = [stage for stage in STAGES if stage.number in numbers]
    stages = stages or (STAGES if (folder / "transforms").is_dir() else PART_ONE)
    hints = _run_checks(folder.resolve(), stages)
    return {
        "passed": hints.count(None),
        "stages": len(stages),
        "results": [
            {"stage": stage.number, "title": stage.title, "passed": hint is None, "hint": hint}
            for stage, hint in zip(stages, hints, strict=True)
        ],
        "edited_checks": [
            name
            for name, original in originals().items()
            if name.startswith("checks/")
            and (folder / name).is_file()
            and (folder / name).read_bytes().splitlines() != original.read_bytes().splitlines()
        ],
    }


def report(grades: dict[str, Any]) -> str:
    """The grades, for the student to read."""
    lines = [
        f"{'ok' if result['passed'] else '--'}  {result['stage']:2}. {result['title']}"
        for result in grades["results"]
    ]
    lines.append(f"\n{grades['passed']} of {grades['stages']} stages passed.")
    if grades["edited_checks"]:
        lines.append(
            f"Your copies of these checks are old or edited: {', '.join(grades['edited_checks'])}. "
            "The grader ran its own. To renew yours, delete them and run `course init` again."
        )
    for result in grades["results"]:
        if not result["passed"]:
            stage = STAGES[result["stage"] - 1]
            lines.append(
                f"\nStage {stage.number}: {result['hint']}\n\n"
                f"The page:  {stage.page}\n"
                f"If you are stuck:  minitheano course hint {stage.number}\n"
                f"The whole error, from your folder:  python -m pytest -x {stage.checks}"
            )
            break
    return "\n".join(lines)


def further_hints(number: int) -> list[str]:
    """The paragraphs that hints.md has for a stage. Each gives away more than the one before."""
    section = (HERE / "hints.md").read_text("utf-8").split("\n## ")[number]
    return section.strip().split("\n\n")[1:]


def _run_checks(folder: Path, stages: list[Stage]) -> list[str | None]:
    """Why each stage fails, or None if every one of its checks has run and passed."""
    options = "-qq --tb=no --assert=plain -p no:cacheprovider --continue-on-collection-errors"
    files = [HERE / "folder" / stage.checks for stage in stages]
    with tempfile.TemporaryDirectory() as scratch:
        verdicts = Path(scratch, "verdicts.json")  # written by checks/conftest.py
        verdicts.write_text("{}")
        # The user's settings must not choose the checks, or turn `assert` off.
        env = os.environ | {
            "PYTEST_ADDOPTS": options,
            "PYTEST_PLUGINS": "",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "PYTHONOPTIMIZE": "",
            "PYTHONBREAKPOINT": "0",
            "COURSE_FOLDER": str(folder),
            "COURSE_VERDICTS": str(verdicts),
        }
        try:
            done = subprocess.run(
                [sys.executable, "-B", "-m", "pytest", *files],
                cwd=folder,
                env=env,
                input=b"",
                capture_output=True,
                timeout=MOST_SECONDS,
            )
            said = done.stderr.decode(errors="replace").strip()[-500:]
            trouble = f"The checks ended early. {said or 'Does your code call exit(), or pdb?'}"
        except subprocess.TimeoutExpired:
            trouble = f"The checks took over {MOST_SECONDS} seconds. Is there an endless loop?"
        found = json.loads(verdicts.read_text())
    return [found.get(file.name, found.get("the others", trouble)) for file in files]
