"""Points the checks at your own code, stops runaway code, and puts each failure in a few words.

You need not read this file.
"""

import _thread
import json
import os
import signal
import sys
import threading
import time
import traceback
from contextlib import contextmanager, suppress
from importlib import import_module
from inspect import getdoc
from pathlib import Path

import pytest

# `minitheano course check` sets these two variables.
FOLDER = Path(os.environ.get("COURSE_FOLDER", Path(__file__).parents[1])).resolve()
VERDICTS = os.environ.get("COURSE_VERDICTS")

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the time of every thread would count
import_module("numpy")  # now, before any clock runs
sys.path.insert(0, str(FOLDER))
sys.modules["minitheano"] = None  # importing the finished library is now an error
verdicts = {}  # for each file of checks: its first hint, or None once its last check has passed

# What an error most likely means, by words in its class or its message.
MEANINGS = {
    "Endless": "Your code ran for too long, and was stopped. Is there an endless loop, or a list "
    "that grows without end?",
    "MemoryError": "Your code asked for too much memory. Does a list or an array grow without end?",
    "RecursionError": "Your code recurses too deeply: Python allows about 1,000 nested calls, and "
    "a graph may be deeper than that. Write a loop.",
    "'minitheano": "Your code imports minitheano, but must stand alone. Import from graph/.",
    "of minitheano halted": "Your code imports minitheano, but must stand alone.",
    "for ^": "In Python, ^ is the exclusive or. A power is written **.",
    "__array_": "This code works on variables, so it cannot call NumPy.",
    "floats, not object": "A variable was taken for a plain value. Constants and shared variables "
    "are variables too, and must not be put into a Constant or an array.",
}


class Endless(BaseException):
    """Stops code that has run for too long. `except Exception` does not catch it."""


def limit_memory(most_bytes):
    with suppress(ImportError, ValueError):  # only Linux keeps such a limit
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (most_bytes, -1))


@contextmanager
def limits(seconds=2):
    """The time is the processor's, so that a busy machine or a pause in a debugger fails nobody."""
    deadline, finished = time.process_time() + seconds, threading.Event()

    def watch():
        while not finished.wait(0.1):
            if time.process_time() > deadline:
                return _thread.interrupt_main()

    def stop(*_):
        raise Endless if time.process_time() > deadline else KeyboardInterrupt

    before = signal.signal(signal.SIGINT, stop)
    threading.Thread(target=watch, daemon=True).start()
    limit_memory(2_000_000_000)
    try:
        yield
    finally:
        limit_memory(-1)  # no limit, so that there is room to write the hint
        finished.set()
        signal.signal(signal.SIGINT, before)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    with limits():  # this is where your files are imported
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    marker = item.get_closest_marker("seconds")
    with limits(*marker.args if marker else ()):
        yield
    if item is [other for other in item.session.items if other.parent is item.parent][-1]:
        record(item.path.name, None)


def hint_for(error, advice):
    """What went wrong, and the last of your own lines that ran.

    An error that is no failed `assert` is followed by `advice`, which is the check's docstring.
    """
    if isinstance(error, pytest.Collector.CollectError) and error.__cause__:
        error = error.__cause__
    if isinstance(error, SyntaxError) and error.filename and is_yours(error.filename):
        return f"Python cannot read {place(error)}: {error.msg}."
    if isinstance(error, SyntaxError) and error.text:
        return f"This line is not Python ({error.msg}): {error.text.strip()}"

    stack = traceback.extract_tb((error.__cause__ or error).__traceback__)
    frames = [frame for frame in stack if is_yours(frame.filename)]
    said = f"{type(error).__name__}: {error}"
    if said.startswith("NotImplementedError: TODO"):
        return f"{said.split()[-1]} is not written yet.\n  at {place(frames[-1])}"
    if isinstance(error, AssertionError):
        said = str(error).partition("\nassert ")[0] or "An assert has failed."
    elif advice:
        said += f"\n  About this check: {advice}"
    meaning = next((meaning for words, meaning in MEANINGS.items() if words in said), said)
    # The line at fault is often one that called the line which failed.
    return meaning + "".join(f"\n  at {place(frame)}: {frame.line}" for frame in frames[-4:])


def is_yours(file):
    path = Path(file).resolve()
    return path.is_file() and path.parent in (FOLDER, FOLDER / "graph", FOLDER / "transforms")


def place(frame):
    return f"{Path(frame.filename).resolve().relative_to(FOLDER).as_posix()}, line {frame.lineno}"


def pytest_runtest_setup(item):
    if item.path.name in verdicts:
        pytest.skip("an earlier check of this stage has failed")


def pytest_exception_interact(node, call, report):
    hint = hint_for(call.excinfo.value, call.when == "call" and getdoc(node.function))
    report.sections.append(("Hint", hint))
    record(node.path.name, hint)
    if call.excinfo.errisinstance((Endless, MemoryError)):
        node.session.shouldstop = "runaway code"
        record("the others", f"Not checked, because {node.path.name} ran out of time or memory.")


def record(file, hint):
    verdicts[file] = hint
    if VERDICTS:
        Path(VERDICTS).write_text(json.dumps(verdicts))
