"""Runs pytest many times, and pays only once for starting Python and importing pytest and NumPy.

Each line of input is a JSON list: pytest's arguments, a working directory and an environment. A
forked process makes that run, so that no run sees the modules of another. A line of output then
says that the run is over.
"""

import gc
import json
import os
import sys

import numpy.random  # noqa: F401
import pytest

if __name__ == "__main__":
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    pytest.main(["--version", "--version", "--noconftest"])  # this imports its built-in plugins
    gc.freeze()  # or each forked process would search all of these modules for garbage
    for line in sys.stdin:
        if os.fork() == 0:
            try:
                arguments, folder, environment = json.loads(line)
                os.chdir(folder)
                os.environ.update(environment)
                pytest.main(arguments)
            finally:
                os._exit(0)
        os.wait()
        print("done", file=answers, flush=True)
