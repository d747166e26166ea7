"""A function shares its process with other threads, with Ctrl-C and with the user's own arrays."""

import pickle
import platform
import subprocess
import sys
import threading
from contextlib import suppress

import numpy as np
import pytest

import minitheano as theano
import minitheano.tensor as T

READERS = {
    "get_value": lambda table, count: table.get_value,
    "borrowed": lambda table, count: lambda: table.get_value(borrow=True),
    "pickle": lambda table, count: lambda: pickle.loads(pickle.dumps(table)).get_value(),
    "function": lambda table, count: theano.function([], table * 1.5),
    "two variables": lambda table, count: theano.function([], T.join(0, table[0], count)),
}


@pytest.mark.parametrize("reader", READERS)
def test_another_thread_reads_whole_updates(reader):
    table, count, rows = theano.shared(np.zeros((500, 50))), theano.shared(np.zeros(1)), T.lvector()
    updates = {table: T.inc_subtensor(table[rows], 1.0), count: count + 1}
    step, read = theano.function([rows], updates=updates), READERS[reader](table, count)
    done, spreads = threading.Event(), []

    def watch():
        while not done.wait(1e-5):
            spreads.append(np.ptp(read()))

    watcher = threading.Thread(target=watch)
    watcher.start()
    while len(spreads) < 200 and watcher.is_alive():
        step(np.arange(500))
    done.set()
    watcher.join()
    assert len(spreads) >= 200 and not any(spreads)


def interrupted(action, moment):
    """Run `action`, with a Ctrl-C just before its `moment`th line that switches warnings."""
    lines = iter(range(moment))

    def trace(frame, event, argument):
        if event == "line" and next(lines, None) is None:
            raise KeyboardInterrupt
        is_switching = frame.f_code.co_filename.endswith(("quiet.py", "_ufunc_config.py"))
        return trace if is_switching else None

    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        action()
    finally:
        sys.settrace(previous)


def test_ctrl_c_leaves_numpys_warnings_as_they_were():
    table, rows = theano.shared(np.zeros(3)), T.ivector()
    step = theano.function([rows], updates={table: T.inc_subtensor(table[rows], 1.0)})
    before, finished = np.geterr(), []
    for moment in range(80):
        with np.errstate(), suppress(KeyboardInterrupt):  # which keeps a failure to this test
            try:
                interrupted(lambda: step([0, 1]), moment)
                finished.append(moment)
            finally:
                assert np.geterr() == before
    assert 0 < min(finished) < 79


ALLOCATING = """
import resource, numpy as np, minitheano as theano, minitheano.tensor as T
faults = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_minflt
megabytes = lambda: int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize() >> 20

x, data = T.dvector(), np.ones(50_000)
a, b, c, d = T.exp(x), T.sin(x), T.cos(x), T.tanh(x)  # four arrays of 400 kB, alive together
f = theano.function([x], T.stack([a, b, c, d]).max())
for _ in range(10):
    before = faults()
    f(data)
print(faults() - before)

before, large, small = megabytes(), [], []
for _ in range(5):
    large.append(np.ones(2_600_000))
    small.append(np.ones(150_000))
del large
print(megabytes() - before)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="is about glibc's allocator")
def test_the_allocator_keeps_a_functions_temporaries_and_not_the_users_large_arrays():
    faults, megabytes = map(
        int, subprocess.check_output([sys.executable, "-c", ALLOCATING]).split()
    )
    assert faults < 50  # one temporary is 100 pages
    assert megabytes < 20  # one large array is 20 MB
