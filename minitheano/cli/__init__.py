"""The `minitheano` command: read the command line, and carry out one of its four subcommands.

run       run an unedited Theano script (the work is done in legacy/)
convert   write a Python 3 copy of a Python 2 program (likewise)
example   list, run or copy the examples (examples.py)
course    make or grade a student's course folder (course.py)
"""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from minitheano import __version__
from minitheano.cli import course
from minitheano.cli.examples import copy_examples, example_scripts, summary
from minitheano.legacy.scripts import run_script


def main(argv: Sequence[str] | None = None) -> None:
    """The entry point. If the output is piped into a program that quits early, it ends quietly."""
    try:
        try:
            _dispatch(argv)
        finally:
            sys.stdout.flush()
    except BrokenPipeError:  # a reader such as `head` has seen enough
        # Python flushes stdout again at exit, which must not fail a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)


def _dispatch(argv: Sequence[str] | None) -> None:
    parser = argparse.ArgumentParser("minitheano", description="Theano's tutorials, on NumPy.")
    parser.add_argument("--version", action="version", version=f"minitheano {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    run = commands.add_parser(
        "run",
        usage="minitheano run [--draw DIR] [--python2 | --python3] SCRIPT [ARGS]",
        help="run an unedited Theano script",
        description="Run SCRIPT as Python would, with theano resolving to minitheano.",
    )
    run.add_argument(
        "--draw",
        type=Path,
        metavar="DIR",
        help="save each function's picture and NumPy source there",
    )
    versions = run.add_mutually_exclusive_group()
    for version in "23":
        versions.add_argument(
            f"--python{version}",
            dest="python",
            action="store_const",
            const=version,
            default="",
            help=f"the program is Python {version}, whatever it looks like",
        )
    run.add_argument("words", nargs=argparse.REMAINDER, metavar="SCRIPT [ARGS]")

    convert = commands.add_parser(
        "convert",
        help="write a Python 3 copy of a Python 2 program",
        description="Copy a file or folder, with its Python 2 translated. Nothing is overwritten.",
    )
    convert.add_argument("source", type=Path, metavar="SOURCE")
    convert.add_argument("out", type=Path, metavar="OUT")

    example = commands.add_parser(
        "example",
        usage="minitheano example [NAME [FLAGS] | --copy DIR]",
        help="list, run or copy the examples",
        description="List the examples, run one, or copy them all.",
    )
    example.add_argument("--copy", type=Path, metavar="DIR", help="write examples and models there")
    example.add_argument("words", nargs=argparse.REMAINDER, metavar="NAME [FLAGS]")

    course.add_arguments(
        commands.add_parser(
            "course",
            help="build the library's core yourself, stage by stage",
            description="Fill the gaps in a copy of minitheano/graph, and have your work checked.",
        )
    )

    options = parser.parse_args(argv)
    if options.command == "run":
        if not options.words:
            run.error("give the script to run")
        _run(options.words[0], options.words[1:], options.draw, options.python)
    elif options.command == "course":
        course.run_course(options)
    elif options.command == "convert":
        _convert(options.source, options.out)
    elif options.copy and options.words:
        example.error("--copy copies all the examples, and takes no name")
    elif options.copy:
        _copy(options.copy)
    elif options.words:
        _run_example(options.words[0], options.words[1:])
    else:
        scripts = example_scripts()
        for name, script in scripts.items():
            print(f"{name:<{max(map(len, scripts))}}  {summary(script)}")
        print("\nRun one with: minitheano example NAME [--help]")


def _run(script: str, arguments: Sequence[str], draw: Path | None, python: str) -> None:
    if draw is not None:
        try:
            draw.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            sys.exit(f"Cannot save pictures in {draw}: {error}")
    run_script(script, arguments, draw, python=python)


def _convert(source: Path, out: Path) -> None:
    from minitheano.legacy.python2.convert import convert
    from minitheano.legacy.python2.detect import reason_for_python_2

    try:
        translated, errors = convert(source, out)
    except OSError as error:
        sys.exit(f"Cannot convert {source}: {error}")
    print(f"Wrote {out}. Files translated: {len(translated)}.")
    if doubtful := [file for file in translated if not reason_for_python_2(file.resolve())]:
        print("These could also be Python 3. If one is, use the original:", *doubtful, sep="\n  ")
    if errors:
        places = [f"  {error.filename}, line {error.lineno}: {error.msg}" for error in errors]
        sys.exit("\n".join(["These have mistakes, and were copied as they are:", *places]))


def _run_example(name: str, flags: Sequence[str]) -> None:
    scripts = example_scripts()
    if name not in scripts:
        sys.exit(f"There is no example {name!r}. The examples are: {', '.join(scripts)}.")
    run_script(scripts[name], flags, import_from=[scripts[name].parent])  # even under python -P


def _copy(destination: Path) -> None:
    try:
        written, kept = copy_examples(destination)
    except OSError as error:
        sys.exit(f"Cannot copy the examples to {destination}: {error}")
    for path in kept:
        print(f"Kept {path}, which was there already.")
    print(f"Wrote {len(written)} files. Try: python {destination / 'examples' / 'lr_train.py'}")
