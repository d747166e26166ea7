"""Grade a student's folder, for `minitheano course check`.

The checks are pytest tests in that folder. They run in a separate process, because the student's
code may hang or exit. For each stage, the result is a pass or one hint.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from minitheano.study.course.skeleton import originals
from minitheano.study.course.stages import STAGES, Stage

# The checks stop an endless loop themselves. This limit is for code that waits, or that catches
# the exception which is meant to stop it.
MOST_SECONDS = 600

Record = dict[str, Any]  # how one check ended: its "file", and a "hint" unless it passed


def grade(folder: Path) -> dict[str, Any]:
    """What `minitheano course check --json` prints."""
    records, trouble = _run_checks(folder)
    hints = {stage.number: _hint(stage, folder, records, trouble) for stage in STAGES}
    return {
        "passed": list(hints.values()).count(None),
        "stages": len(STAGES),
        "results": [
            {"stage": stage.number, "title": stage.title, "passed": hint is None, "hint": hint}
            for stage, hint in zip(STAGES, hints.values(), strict=True)
        ],
        "edited_checks": _edited_checks(folder),
    }


def report(grades: dict[str, Any]) -> str:
    """The grades, for the student to read."""
    lines = [
        f"{'ok' if result['passed'] else '--'}  {result['stage']:2}. {result['title']}"
        for result in grades["results"]
    ]
    lines += ["", f"{grades['passed']} of {grades['stages']} stages passed."]
    if grades["edited_checks"]:
        lines += [f"These differ from the course's checks: {', '.join(grades['edited_checks'])}."]
    for stage, result in zip(STAGES, grades["results"], strict=True):
        if not result["passed"]:
            lines += ["", f"Stage {stage.number}: {result['hint']}", ""]
            lines += [f"The page:  {stage.page}"]
            lines += [f"The whole error, from your folder:  python -m pytest -x {stage.checks}"]
            break
    return "\n".join(lines)


def _run_checks(folder: Path) -> tuple[list[Record], str]:
    """Run pytest. Returns a record for each check, and the hint for a stage that has no records."""
    # The user's settings must not choose the checks, or turn `assert` off.
    env = {k: v for k, v in os.environ.items() if not k.startswith(("PYTEST_", "PYTHONOPTIMIZE"))}
    env |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONBREAKPOINT": "0"}
    with tempfile.TemporaryDirectory() as scratch:
        results = Path(scratch, "results.jsonl")
        results.touch()
        options = "-qq --tb=no --assert=plain -p no:cacheprovider --continue-on-collection-errors"
        command = [sys.executable, "-B", "-m", "pytest", *options.split(), f"--results={results}"]
        try:
            done = subprocess.run(
                command, cwd=folder, env=env, input=b"", capture_output=True, timeout=MOST_SECONDS
            )
            said = done.stderr.decode(errors="replace").strip()[-500:]
            trouble = f"The checks ended early. {said or 'Does your code call exit(), or pdb?'}"
        except subprocess.TimeoutExpired:
            trouble = f"The checks took over {MOST_SECONDS} seconds. Is there an endless loop?"
        return list(map(json.loads, results.read_text("utf-8").splitlines())), trouble


def _hint(stage: Stage, folder: Path, records: list[Record], trouble: str) -> str | None:
    """Why `stage` fails, or None if every one of its checks has run and passed."""
    for name in ["graph/__init__.py", "pytest.ini", "checks/conftest.py", stage.checks]:
        if not (folder / name).is_file():
            return f"{name} is missing. Run `minitheano course init` again to put it back."
    own = [record for record in records if record["file"] == stage.checks]
    if hints := [record["hint"] for record in own if record["hint"]]:
        return hints[0]
    if own and own[-1]["is_last"]:
        return None
    if any(record["is_endless"] for record in records):
        return "Not checked, because an earlier stage ran for too long."
    return trouble


def _edited_checks(folder: Path) -> list[str]:
    return [
        name
        for name, original in originals().items()
        if name.startswith("checks/")
        and (folder / name).is_file()
        and (folder / name).read_bytes().splitlines() != original.read_bytes().splitlines()
    ]
