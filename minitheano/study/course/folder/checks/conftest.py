"""Points the checks at your own graph/, stops endless loops, and puts each failure in a few words.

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
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parents[1]
SECONDS = 2  # of processor time, so that a busy machine or a pause in a debugger fails nobody

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the time of every thread would count
import_module("numpy")  # now, before any clock runs
sys.path.insert(0, str(FOLDER))
sys.modules["minitheano"] = None  # importing the finished library is now an error
failed = set()  # the files in which a check has failed


class Endless(BaseException):
    """Stops code that has run for too long. `except Exception` does not catch it."""


@contextmanager
def time_limit(seconds):
    deadline, finished = time.process_time() + seconds, threading.Event()

    def watch():
        while not finished.wait(0.1):
            if time.process_time() > deadline:
                return _thread.interrupt_main()

    def stop(*_):
        raise Endless if time.process_time() > deadline else KeyboardInterrupt

    before = signal.signal(signal.SIGINT, stop)
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
        signal.signal(signal.SIGINT, before)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    with time_limit(SECONDS):  # this is where your files are imported
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    marker = item.get_closest_marker("seconds")
    with time_limit(marker.args[0] if marker else SECONDS):
        return (yield)


def hint_for(error):
    """What went wrong, and the last of your own lines that ran."""
    if isinstance(error, pytest.Collector.CollectError) and error.__cause__:
        error = error.__cause__
    if isinstance(error, SyntaxError) and error.filename and is_yours(error.filename):
        return f"Python cannot read {place(error.filename, error.lineno)}: {error.msg}."
    if isinstance(error, SyntaxError) and error.text:
        return f"This line is not Python ({error.msg}): {error.text.strip()}"

    stack = traceback.extract_tb(error.__traceback__)
    frames = [frame for frame in stack if is_yours(frame.filename)]
    where = f"\n  at {place(frames[-1].filename, frames[-1].lineno)}" if frames else ""
    if isinstance(error, AssertionError) and str(error) and not is_yours(stack[-1].filename):
        return str(error).partition("\nassert ")[0]
    if isinstance(error, NotImplementedError) and str(error).startswith("TODO"):
        return f"{str(error).partition(': ')[2]} is not written yet.{where}"
    if isinstance(error, ImportError) and (error.name or "").partition(".")[0] == "minitheano":
        return f"Your code imports minitheano, but must stand alone. Import from graph/.{where}"
    # The line at fault is often one that called the line which failed.
    where = "".join(f"\n  at {place(f.filename, f.lineno)}: {f.line}" for f in frames[-4:])
    if isinstance(error, Endless):
        return f"Your code ran for too long, and was stopped. Is there an endless loop?{where}"
    return f"{type(error).__name__}: {error}{where}"


def is_yours(file):
    path = Path(file).resolve()
    return path.is_file() and (path.parent == FOLDER or FOLDER / "graph" in path.parents)


def place(file, line):
    return f"{Path(file).resolve().relative_to(FOLDER).as_posix()}, line {line}"


def pytest_addoption(parser):
    parser.addoption("--results", help="a file for `minitheano course check` to read")


def pytest_runtest_protocol(item):
    """`course check` wants one hint for a stage, so it leaves out the checks after a failure."""
    return True if item.path in failed and item.config.getoption("results") else None


def pytest_exception_interact(node, call, report):
    failed.add(node.path)
    hint = hint_for(call.excinfo.value)
    report.sections.append(("Hint", hint))
    is_endless = call.excinfo.errisinstance(Endless)
    record(node, hint, is_endless=is_endless)
    if is_endless:
        node.session.shouldstop = "an endless loop"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped:
        record(item, f"{item.name} was skipped.")
    elif report.when == "call" and report.passed:
        last = [other for other in item.session.items if other.path == item.path][-1]
        record(item, None, is_last=item is last)
    return report


def record(node, hint, is_last=False, is_endless=False):
    if results := node.config.getoption("results"):
        file = node.nodeid.partition("::")[0]
        outcome = {"file": file, "hint": hint, "is_last": is_last, "is_endless": is_endless}
        with open(results, "a", encoding="utf-8") as lines:
            print(json.dumps(outcome), file=lines)
