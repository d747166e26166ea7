"""Hand the process over to `python SCRIPT`, with `theano` on its path.

The script runs in an interpreter of its own, so its exit status, tracebacks, signals and
`__main__` are exactly what they would be, and the processes that it starts find `theano` too.
"""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

ALIAS_PATH = Path(__file__).parent / "alias_path"


def run_script(script: str | Path, arguments: Sequence[str], draw: Path | None = None) -> NoReturn:
    """With `draw`, each function that the script compiles is saved in that folder."""
    search_path = [str(ALIAS_PATH), *filter(None, [os.environ.get("PYTHONPATH")])]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(search_path)}
    if draw is not None:  # alias_path/sitecustomize.py reads this
        environment["MINITHEANO_DRAW"] = str(draw.resolve())
    command = [sys.executable, str(script), *arguments]
    if os.name == "posix":
        os.execve(sys.executable, command, environment)
    sys.exit(subprocess.call(command, env=environment))  # Windows cannot replace a process
