"""Prepares the interpreter in which `minitheano run` runs a script.

Python imports a module named `sitecustomize` as it starts, and `run` puts this folder on its path.
This file brings back the names that NumPy, SciPy and Python have dropped (`surroundings.py`). It
also installs the translator for Python 2, and the advice that follows a traceback (`hints.py`).

It must not import minitheano before the script does. The script may set THEANO_FLAGS or
OMP_NUM_THREADS in its first lines, and those are read during that import.
"""

import os
import sys
from importlib.util import find_spec
from types import ModuleType, TracebackType

HERE = os.path.dirname(__file__)


def run_the_hidden_sitecustomize() -> None:
    """The user or the system may have a `sitecustomize` too, which this file hides. Run it."""
    path, this = sys.path[:], sys.modules.pop(__name__)
    sys.path[:] = [folder for folder in path if folder != HERE]
    try:
        if find_spec(__name__):
            __import__(__name__)
    finally:
        sys.path.insert(path.index(HERE), HERE)
        sys.modules.setdefault(__name__, this)


def without_our_frames(error: BaseException) -> TracebackType | None:
    """The traceback without the frames of python2/, so that it shows only the user's code."""
    ours = (os.path.join(os.path.dirname(HERE), "python2", ""), "<frozen importlib")
    kept: list[TracebackType] = []
    at = error.__traceback__
    while at:
        file, module = at.tb_frame.f_code.co_filename, at.tb_frame.f_globals.get("__name__")
        starts_script = module == "runpy" and not kept and sys.argv[0] in sys.orig_argv
        if not file.startswith(ours) and not starts_script:
            kept.append(at)
        at = at.tb_next
    for entry in reversed(kept):  # link the kept entries into a new traceback
        entry.tb_next, at = at, entry
    return error.with_traceback(at).__traceback__


def add_a_hint_to_tracebacks() -> None:
    show_traceback = sys.excepthook

    def hook(kind: type[BaseException], error: BaseException, at: TracebackType | None) -> None:
        show_traceback(kind, error, without_our_frames(error))
        from _minitheano_legacy.hints import hint_for  # type: ignore[import-not-found]

        if isinstance(error, Exception) and (hint := hint_for(error)):
            print(f"\nminitheano: {hint}", file=sys.stderr)

    sys.excepthook = hook


def start_drawing(minitheano: ModuleType) -> None:
    """For `run --draw DIR`, which sets MINITHEANO_DRAW: save a picture of each compiled function.

    `first_process` is the id of the script's own process. The script may start other processes,
    and their files must get other names.
    """
    from minitheano.legacy.recording import record_functions

    record_functions(os.environ["MINITHEANO_DRAW"], first_process)


try:
    run_the_hidden_sitecustomize()
finally:
    add_a_hint_to_tracebacks()
    # Importing `minitheano.legacy` would import minitheano. So we make a second package, with
    # another name, out of the same folder.
    legacy = sys.modules["_minitheano_legacy"] = ModuleType("_minitheano_legacy")
    legacy.__path__ = [os.path.dirname(HERE)]
    from _minitheano_legacy import surroundings  # type: ignore[import-not-found]
    from _minitheano_legacy.python2 import importing  # type: ignore[import-not-found]

    surroundings.install()
    importing.install()
    if os.environ.get("MINITHEANO_DRAW"):
        first_process = int(os.environ.setdefault("MINITHEANO_DRAW_PID", str(os.getpid())))
        surroundings.when_imported("minitheano", start_drawing)
