"""`minitheano course init` writes a student's folder, and `minitheano course check` grades it.

This file has only their arguments and messages. The course itself is in `study/course/`.
"""

import argparse
import json
import shlex
import sys
from importlib.util import find_spec
from pathlib import Path

from minitheano.study.course.stages import STAGES


def add_arguments(course: argparse.ArgumentParser) -> None:
    actions = course.add_subparsers(dest="action", required=True)
    init = actions.add_parser("init", help="write a student's folder. Nothing is overwritten")
    init.add_argument("folder", type=Path, metavar="DIR")
    start = init.add_mutually_exclusive_group()
    start.add_argument("--solved", action="store_true", help="leave no gaps")
    start.add_argument(
        "--from-stage",
        type=int,
        choices=[stage.number for stage in STAGES],
        default=1,
        metavar="N",
        help="leave gaps only for stage N and those after it",
    )
    check = actions.add_parser("check", help="grade a folder, and give a hint")
    check.add_argument("folder", type=Path, metavar="DIR")
    check.add_argument("--json", action="store_true", help="print the grades for a script")


def run_course(options: argparse.Namespace) -> None:
    if options.action == "init":
        _init(options.folder, len(STAGES) + 1 if options.solved else options.from_stage)
    else:
        _check(options.folder, options.json)


def _init(folder: Path, from_stage: int) -> None:
    from minitheano.study.course.skeleton import write_folder

    try:
        written, kept = write_folder(folder, from_stage)
    except OSError as error:
        sys.exit(f"Cannot write the course to {folder}: {error}")
    print(f"Wrote {len(written)} files to {folder}.")
    if kept:
        print(f"Kept {len(kept)} that were there already. For new copies, choose another folder.")
    print(f"Start by reading {folder / 'pages' / 'README.md'}")
    print(f"Check your work with: minitheano course check {shlex.quote(str(folder))}")


def _check(folder: Path, as_json: bool) -> None:
    from minitheano.study.course.grader import grade, report

    if not (folder / "graph").is_dir() or not (folder / "checks").is_dir():
        sys.exit(
            f"{folder} is not a course folder, which has graph/ and checks/. "
            "Make one with: minitheano course init DIR"
        )
    if find_spec("pytest") is None:
        install = shlex.join([sys.executable, "-m", "pip", "install", "pytest"])
        sys.exit(f"The checks need pytest. Install it with: {install}")
    grades = grade(folder)
    print(json.dumps(grades) if as_json else report(grades))
    sys.exit(0 if grades["passed"] == grades["stages"] else 1)
