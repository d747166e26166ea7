"""Python runs this as it starts under `minitheano run`, which puts this folder on its path.

It imports minitheano only after the script has, or has failed: a script may well set THEANO_FLAGS
or OMP_NUM_THREADS in its first lines.
"""

import os
import sys
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType, TracebackType

HERE = os.path.dirname(__file__)
ROOT = os.path.normpath(os.path.join(HERE, *[os.pardir] * 3))  # the folder that holds minitheano


def run_the_hidden_sitecustomize() -> None:
    """The user or the system may have a file of this name too."""
    path, this = sys.path[:], sys.modules.pop(__name__)
    sys.path[:] = [folder for folder in path if folder != HERE]
    try:
        if find_spec(__name__):
            __import__(__name__)
    finally:
        sys.path.insert(path.index(HERE), HERE)
        sys.modules.setdefault(__name__, this)


def without_our_frames(error: BaseException) -> TracebackType | None:
    """Drop the frames that load and translate Python 2, and those that do its work, such as `/`."""
    ours = (os.path.join(os.path.dirname(HERE), "python2", ""), "<frozen importlib")
    kept: list[TracebackType] = []
    at = error.__traceback__
    while at:
        file, module = at.tb_frame.f_code.co_filename, at.tb_frame.f_globals.get("__name__")
        starts_script = module == "runpy" and not kept and sys.argv[0] in sys.orig_argv
        if not file.startswith(ours) and not starts_script:
            kept.append(at)
        at = at.tb_next
    for entry in reversed(kept):
        entry.tb_next, at = at, entry
    return error.with_traceback(at).__traceback__


def add_a_hint_to_tracebacks() -> None:
    show_traceback = sys.excepthook

    def hook(kind: type[BaseException], error: BaseException, at: TracebackType | None) -> None:
        show_traceback(kind, error, without_our_frames(error))
        if isinstance(error, Exception):
            sys.path.append(ROOT)
            try:
                from minitheano.legacy.hints import hint_for
            except ImportError:  # the script started another Python, which has no NumPy
                return
            if hint := hint_for(error):
                print(f"\nminitheano: {hint}", file=sys.stderr)

    sys.excepthook = hook


def start_drawing(minitheano: ModuleType) -> None:
    from minitheano.legacy.recording import record_functions

    record_functions(os.environ["MINITHEANO_DRAW"], first_process)


try:
    run_the_hidden_sitecustomize()
finally:
    add_a_hint_to_tracebacks()
    # The folder legacy/, as a package of its own: importing from it does not import minitheano.
    legacy = sys.modules["_minitheano_legacy"] = ModuleType("_minitheano_legacy")
    legacy.__path__ = [os.path.dirname(HERE)]
    surroundings = import_module("_minitheano_legacy.surroundings")
    surroundings.install()
    import_module("_minitheano_legacy.python2.importing").install()
    if os.environ.get("MINITHEANO_DRAW"):
        first_process = int(os.environ.setdefault("MINITHEANO_DRAW_PID", str(os.getpid())))
        surroundings.when_imported("minitheano", start_drawing)
