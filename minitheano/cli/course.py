"""`minitheano course`: `init` writes a student's folder, `check` grades it, and `hint` helps.

This file has only their arguments and messages. The course itself is in `study/course/`.
"""

import argparse
import json
import shlex
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from minitheano.study.course.grader import further_hints, grade, report
from minitheano.study.course.skeleton import write_folder
from minitheano.study.course.stages import STAGES


def add_arguments(course: argparse.ArgumentParser) -> None:
    stage: dict[str, Any] = {"type": int, "choices": range(1, len(STAGES) + 1), "metavar": "N"}
    actions = course.add_subparsers(dest="action", required=True)
    init = actions.add_parser("init", help="write a student's folder. Nothing is overwritten")
    init.add_argument("folder", type=Path, metavar="DIR")
    start = init.add_mutually_exclusive_group()
    start.add_argument("--solved", action="store_true", help="leave no gaps")
    start.add_argument("--from-stage", default=1, help="solve the stages before N", **stage)
    check = actions.add_parser("check", help="grade a folder, and say what is wrong")
    check.add_argument("folder", type=Path, metavar="DIR")
    check.add_argument("--stage", nargs="+", default=(), help="only these stages", **stage)
    check.add_argument("--json", action="store_true", help="print the grades for a script")
    hint = actions.add_parser("hint", help="give a further hint for stage N")
    hint.add_argument("stage", **stage)
    hint.add_argument("which", type=int, nargs="?", default=1, help="1 for the first, and so on")


def run_course(options: argparse.Namespace) -> None:
    if options.action == "init":
        _init(options.folder, len(STAGES) + 1 if options.solved else options.from_stage)
    elif options.action == "check":
        _check(options.folder, options.stage, options.json)
    else:
        _hint(options.stage, options.which)


def _hint(stage: int, which: int) -> None:
    hints = further_hints(stage)
    if not 0 < which <= len(hints):
        sys.exit(f"Stage {stage} has the hints 1 to {len(hints)}.")
    print(hints[which - 1])
    if which < len(hints):
        print(f"\nFor more:  minitheano course hint {stage} {which + 1}")


def _init(folder: Path, from_stage: int) -> None:
    try:
        written, kept = write_folder(folder, from_stage)
    except OSError as error:
        sys.exit(f"Cannot write the course to {folder}: {error}")
    print(f"Wrote {len(written)} files to {folder}.")
    if kept:
        print(f"Kept {len(kept)} that were there already. For new copies, choose another folder.")
    print(f"Start by reading README.md in {folder / 'pages'}. Part two starts at part-two.md.")
    print(f"Check your work with: minitheano course check {shlex.quote(str(folder))}")


def _check(folder: Path, stages: list[int], as_json: bool) -> None:
    if not (folder / "graph").is_dir():
        sys.exit(
            f"{folder} is not a course folder, which has graph/. "
            "Make one with: minitheano course init DIR"
        )
    if find_spec("pytest") is None:
        install = shlex.join([sys.executable, "-m", "pip", "install", "pytest"])
        sys.exit(f"The checks need pytest. Install it with: {install}")
    grades = grade(folder, stages)
    print(json.dumps(grades) if as_json else report(grades))
    if not as_json and not (folder / "transforms").is_dir():
        print("\nThere is a part two. `course init` on this folder adds it, and keeps your work.")
    sys.exit(int(grades["passed"] < grades["stages"]))
