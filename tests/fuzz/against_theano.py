"""Compare random graphs with Theano 1.0.5: python -m tests.fuzz.against_theano THEANO_PYTHON

Each difference must be one of those in docs/theano.md. Any other is printed, with its graph.
"""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from dataclasses import asdict
from random import Random

import numpy as np

from tests.fuzz.builder import NUMPY, random_recipe
from tests.fuzz.checks import close, direction, is_delicate, reference, rounding, slope
from tests.fuzz.outcomes import outcome, packed, unpacked

UNDOCUMENTED = "UNDOCUMENTED"


def verdict(recipe, theirs):
    ours = outcome(recipe, "minitheano")
    if "error" in ours:
        return f"{UNDOCUMENTED}: we fail with {ours['error']}"
    if "values" not in theirs:
        return f"Theano refuses what NumPy accepts ({theirs['error'].split(':')[0]})"

    values = {leaf["name"]: leaf["value"] for leaf in recipe.leaves}
    by_numpy = reference(recipe, values)
    tolerance = 1e-3 if rounding(recipe) > 1e-10 else 1e-9
    for name, text in recipe.lines:
        a, b = unpacked(ours["values"][name]), unpacked(theirs["values"][name])
        if a.dtype != b.dtype:
            # Only a line that mixes in something other than float64 may differ: the rules do.
            operands = [v.dtype.name for n, v in by_numpy.items() if n in text]
            is_mixed = set(operands) != {"float64"} or "sum(T.ones_like" in text
            by_rule = a.dtype == by_numpy[name].dtype and a.shape == b.shape and is_mixed
            return "dtypes follow NumPy 2" if by_rule else f"{UNDOCUMENTED}: dtype of {name}"
        if not close(a, b, tolerance):
            if is_delicate(recipe, values, tolerance):
                return "rounding decides"
            if "None" in text.partition("[")[2] and close(a, by_numpy[name], tolerance):
                return "Theano misreads a slice beside None"
            return f"{UNDOCUMENTED}: value of {name}"
        if (np.array(ours["broadcastable"][name]) < theirs["broadcastable"][name]).any():
            return f"{UNDOCUMENTED}: Theano lets an axis of {name} broadcast, and we do not"

    if "gradients" not in theirs:
        return f"Theano has no gradient ({theirs['error'].split(':')[0]})"
    pairs = {
        n: (unpacked(g), unpacked(theirs["gradients"][n])) for n, g in ours["gradients"].items()
    }
    if all(close(a, b, max(tolerance, 1e-7)) for a, b in pairs.values()):
        return "same"
    return _judge_gradients(recipe, values, pairs, tolerance)


def _judge_gradients(recipe, values, pairs, tolerance):
    numeric = slope(recipe, values, list(pairs))
    size = 1 + sum(np.abs(a).sum() for a, _ in pairs.values())
    ours, theirs = (
        sum(np.sum(pair[k] * direction(NUMPY["T"], values[n])) for n, pair in pairs.items())
        for k in (0, 1)
    )
    if numeric is not None and close(ours, numeric, max(tolerance, 1e-6) * size):
        if np.isnan(theirs):
            return "Theano's gradient is NaN, and ours is the slope"
        if not close(theirs, numeric, 1e-8 * size):
            return "Theano's gradient is not the slope, and ours is"
    if is_delicate(recipe, values, tolerance):
        return "rounding decides"
    return f"{UNDOCUMENTED}: gradient"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="an interpreter that has Theano")
    parser.add_argument("--graphs", type=int, default=2000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--show", default=UNDOCUMENTED, help="print the graphs with this verdict")
    options = parser.parse_args()

    tally = Counter()
    with subprocess.Popen(
        [options.python, "-m", "tests.fuzz.outcomes"],
        env={**os.environ, "THEANO_FLAGS": "cxx=,blas.ldflags="},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as theano:
        for seed in range(options.first_seed, options.first_seed + options.graphs):
            recipe = random_recipe(Random(seed))
            print(json.dumps(asdict(recipe), default=packed), file=theano.stdin, flush=True)
            theirs = json.loads(theano.stdout.readline() or sys.exit("Theano did not answer."))
            word = verdict(recipe, theirs)
            tally[word] += 1
            if options.show in word:
                print(f"seed {seed}: {word} {theirs.get('error', '')}\n{recipe}\n", flush=True)
    for word, count in tally.most_common():
        print(f"{count:6} {word}")
    sys.exit(any(UNDOCUMENTED in word for word in tally))


if __name__ == "__main__":
    main()
