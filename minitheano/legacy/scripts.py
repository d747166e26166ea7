"""`minitheano run`: replace this process by `python SCRIPT`, with alias_path/ on Python's path.

That folder holds a `theano.py`, which the script's `import theano` finds, and a `sitecustomize.py`,
which Python runs as it starts. The script has a fresh interpreter to itself, so its exit status,
tracebacks and signals are what they would be without us. Child processes inherit the path.
"""

import getopt
import os
import re
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NoReturn

ALIAS_PATH = Path(__file__).parent / "alias_path"


def run_script(
    script: str | Path,
    arguments: Sequence[str],
    draw: Path | None = None,
    import_from: Sequence[Path] = (),
    python: str = "",
) -> NoReturn:
    """Run the script with the flags that this interpreter was given, such as -u or -W error.

    With `draw`, each function that the script compiles is saved in that folder. The folders in
    `import_from` are put on its path. `python` is "2" or "3", or empty to judge by the source.
    """
    flags, environment = interpreter_flags(sys.orig_argv[1:]), dict(os.environ)
    if sys.flags.ignore_environment:
        # -E and -I would hide the PYTHONPATH that leads to `theano`, so we imitate them.
        environment = {k: v for k, v in environment.items() if not k.startswith("PYTHON")}
        flags = [flag for flag in flags if flag not in ("-E", "-I")]
    if sys.flags.isolated:
        if sys.version_info < (3, 11):
            sys.exit("minitheano can pass -I on from Python 3.11. Use -E -s instead.")
        flags += ["-s", "-P"]

    search_path = [ALIAS_PATH, *import_from, environment.get("PYTHONPATH")]
    environment["PYTHONPATH"] = os.pathsep.join(str(folder) for folder in search_path if folder)
    environment["MINITHEANO_PYTHON"] = python  # python2/importing.py reads this
    if draw is not None:  # alias_path/sitecustomize.py reads this
        environment["MINITHEANO_DRAW"] = str(draw.resolve())
    become_python([*flags, str(script), *arguments], environment)


def become_python(arguments: Sequence[str], environment: Mapping[str, str]) -> NoReturn:
    """Replace this process with a new interpreter."""
    command = [sys.executable, *arguments]
    if os.name == "posix":
        os.execve(sys.executable, command, environment)
    sys.exit(run_as_child(command, environment))  # Windows cannot replace a process


def interpreter_flags(words: Sequence[str]) -> list[str]:
    """The flags for Python itself. In `-uW error -m minitheano`, they are `-u` and `-W error`."""
    # What follows -m or -c belongs to the program. getopt stops at a script's name by itself.
    end = next((k for k, word in enumerate(words) if re.match("-[^-WX]*[cm]", word)), len(words))
    options, _ = getopt.getopt(
        [*words[: end + 1], ""], "bBc:dEiIm:OPqRsStuvW:xX:", ["check-hash-based-pycs="]
    )
    return [word for option in options if option[0] not in ("-c", "-m") for word in option if word]


def run_as_child(command: Sequence[str], environment: Mapping[str, str]) -> int:
    """Run the command as a child process, and return its exit status.

    Ctrl-C reaches both processes. A script may catch it and save its model, which takes time. If
    this process stopped, it would kill the script, so this process ignores Ctrl-C and waits.
    """
    for interrupt in (signal.SIGINT, getattr(signal, "SIGBREAK", signal.SIGINT)):
        signal.signal(interrupt, lambda *_: None)  # not SIG_IGN, which the child would inherit
    return subprocess.call(command, env=environment)
