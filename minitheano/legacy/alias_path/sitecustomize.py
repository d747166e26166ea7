"""Python runs this as it starts under `minitheano run`, which puts this folder on its path.

It imports minitheano only after the script has, or has failed: a script may well set THEANO_FLAGS
or OMP_NUM_THREADS in its first lines.
"""

import os
import sys
from importlib.machinery import ModuleSpec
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


def add_a_hint_to_tracebacks() -> None:
    show_traceback = sys.excepthook

    def hook(kind: type[BaseException], error: BaseException, at: TracebackType | None) -> None:
        show_traceback(kind, error, at)
        if isinstance(error, (SyntaxError, ImportError, AttributeError, NameError)):
            sys.path.append(ROOT)
            try:
                from minitheano.legacy.hints import hint_for
            except ImportError:  # the script started another Python, which has no NumPy
                return
            if hint := hint_for(error):
                print(f"\nminitheano: {hint}", file=sys.stderr)

    sys.excepthook = hook


class DrawOnceImported:
    """An import hook that fires once: when minitheano has loaded, it starts the recording."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name != "minitheano":
            return None
        sys.meta_path.remove(self)
        spec = find_spec(name)
        if spec and spec.loader:
            load = spec.loader.exec_module

            def load_and_record(module: ModuleType) -> None:
                load(module)
                from minitheano.legacy.recording import record_functions

                record_functions(os.environ["MINITHEANO_DRAW"], first_process)

            spec.loader.exec_module = load_and_record  # type: ignore[method-assign]
        return spec


try:
    run_the_hidden_sitecustomize()
finally:
    add_a_hint_to_tracebacks()
    if os.environ.get("MINITHEANO_DRAW"):
        first_process = int(os.environ.setdefault("MINITHEANO_DRAW_PID", str(os.getpid())))
        sys.meta_path.insert(0, DrawOnceImported())
