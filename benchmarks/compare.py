"""Time the workloads on minitheano and on each other engine that is installed.

Each engine runs a workload in a process of its own, with one thread. All the processes share one
core, and take turns of 20 ms. The comparison is repeated for several rounds, and each engine's best
round counts. The script exits with an error if the engines' costs disagree.

To see what a change has done, name a Python with another version of minitheano in EARLIER_PYTHON.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import geometric_mean
from subprocess import PIPE

from workloads import WORKLOADS

HERE = Path(__file__).parent
BY_HAND = ["seg", "random784", "mnist", "mlp", "rmsprop"]
ENGINES = {  # the script that runs each, and the workloads that it can run
    "minitheano": ("workloads.py", list(WORKLOADS)),
    "earlier": ("workloads.py", list(WORKLOADS)),
    "theano": ("workloads.py", list(WORKLOADS)),
    "pytensor": ("workloads.py", [name for name in WORKLOADS if name != "lenet"]),
    "jax": ("baselines.py", BY_HAND),
    "numpy": ("baselines.py", BY_HAND),
}
MEASURES = {"step_us": "Step, µs", "compile_ms": "Compile, ms", "peak_mb": "Peak memory, MB"}
MOST_TURNS, MOST_SECONDS = 50, 10  # for all the engines, in one round of one workload
FLAGS = ["THEANO_FLAGS", "PYTENSOR_FLAGS"]
ONE_THREAD = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "XLA_FLAGS": "--xla_cpu_multi_thread_eigen=false",
}


def is_installed(engine, python):
    if engine == "earlier":
        return "EARLIER_PYTHON" in os.environ
    probe = f"import importlib.util as u; raise SystemExit(u.find_spec({engine!r}) is None)"
    return subprocess.call([python, "-c", probe]) == 0


def start(engine, python, workload, dtype):
    """A process that has compiled the workload, and now waits for its first turn."""
    module = "minitheano" if engine == "earlier" else engine
    command = [python, HERE / ENGINES[engine][0], module, workload]
    flags = {name: f"{os.environ.get(name, '')},floatX={dtype}".lstrip(",") for name in FLAGS}
    env = {**os.environ, **ONE_THREAD, **flags, "TAKE_TURNS": "1"}
    process = subprocess.Popen(command, env=env, stdin=PIPE, stdout=PIPE, text=True)
    wait_for(process)
    return process


def wait_for(process):
    if "waiting\n" not in process.stdout:  # which reads up to that line
        sys.exit(f"{' '.join(map(str, process.args))} failed.")


def one_round(pythons, workload, dtype):
    """Measure each engine once. With short turns, a busy machine slows all engines equally."""
    engines = [engine for engine in pythons if workload in ENGINES[engine][1]]
    processes = {engine: start(engine, pythons[engine], workload, dtype) for engine in engines}
    end = time.perf_counter() + MOST_SECONDS
    for turn in range(MOST_TURNS):
        if turn >= 3 and time.perf_counter() > end:
            break
        for process in processes.values():
            print(file=process.stdin, flush=True)
            wait_for(process)
    printed = {engine: process.communicate()[0] for engine, process in processes.items()}
    return {engine: json.loads(printed[engine].splitlines()[-1])[workload] for engine in engines}


def best_of(rounds, pythons, workloads, dtype):
    """For each engine and workload, the lowest value of each measure over the rounds."""
    best = {engine: {} for engine in pythons}
    for number in range(1, rounds + 1):
        for workload in workloads:
            print(f"round {number}: {workload}", file=sys.stderr)
            for engine, new in one_round(pythons, workload, dtype).items():
                old = best[engine].get(workload, new)
                best[engine][workload] = {key: min(new[key], old[key]) for key in new}
    return best


def print_row(*cells):
    print(f"| {' | '.join(cells)} |")


def print_table(key, best, workloads):
    """A row for each workload: our figure, each peer's figure, and then ours over each peer's."""
    ours = best["minitheano"]
    peers = [engine for engine in best if engine != "minitheano" and best[engine]]
    if key == "compile_ms":
        peers = [engine for engine in peers if engine != "numpy"]
    figures = [best[engine] for engine in ["minitheano", *peers]]
    ratios = [{w: ours[w][key] / best[peer][w][key] for w in best[peer]} for peer in peers]
    print()
    print_row(MEASURES[key], "minitheano", *peers, *(f"ours / {peer}" for peer in peers))
    print("|---" * (1 + len(figures) + len(ratios)) + "|")
    for w in workloads:
        cells = [f"{column[w][key]:,.1f}" if w in column else "–" for column in figures]
        cells += [f"{column[w]:.3g}" if w in column else "–" for column in ratios]
        print_row(f"`{w}`", *cells)
    means = [f"{geometric_mean(column.values()):.3g}" for column in ratios]
    print_row("geometric mean", *[""] * len(figures), *means)


def disagreements(best, tolerance):
    for engine, results in best.items():
        for workload, result in results.items():
            theirs, ours = result["cost5"], best["minitheano"][workload]["cost5"]
            if engine != "minitheano" and math.isnan(theirs):
                print(f"\n{engine} overflows to NaN on {workload}.")
            elif (engine, workload) == ("pytensor", "gibbs"):
                print("\npytensor has another generator, so its cost on gibbs is not compared.")
            elif not math.isclose(ours, theirs, rel_tol=tolerance):
                yield f"{workload}: the cost is {ours} here, and {theirs} on {engine}."


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=list(WORKLOADS))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peers", nargs="*", choices=list(ENGINES)[1:], default=list(ENGINES))
    parser.add_argument("--dtype", choices=["float64", "float32"], default="float64")
    options = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    # Another engine may need its own Python, which a variable such as THEANO_PYTHON names.
    engines = ["minitheano", *options.peers]
    pythons = {name: os.environ.get(f"{name.upper()}_PYTHON", sys.executable) for name in engines}
    pythons = {name: python for name, python in pythons.items() if is_installed(name, python)}
    if options.dtype == "float32":  # the baselines are written for float64
        pythons = {name: pythons[name] for name in pythons if ENGINES[name][0] == "workloads.py"}
    best = best_of(options.rounds, pythons, options.workloads, options.dtype)
    for key in MEASURES:
        print_table(key, best, options.workloads)
    tolerance = 1e-7 if options.dtype == "float64" else 1e-5
    sys.exit("\n".join(disagreements(best, tolerance)) or None)


if __name__ == "__main__":
    main()
