"""Check random graphs for as long as asked: python -m tests.fuzz --graphs 100000"""

import argparse
import sys
from collections import Counter
from multiprocessing import Pool
from random import Random

from tests.fuzz.builder import random_recipe
from tests.fuzz.checks import check


def verdict(seed):
    try:
        return check(random_recipe(Random(seed)))
    except AssertionError as error:
        print(f"seed {seed}: {error}\n", flush=True)
        return "wrong"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graphs", type=int, default=10_000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, help="processes; by default one per core")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.graphs)
    tally = Counter()
    with Pool(options.jobs) as pool:
        for done, word in enumerate(pool.imap_unordered(verdict, seeds, chunksize=20), 1):
            tally[word] += 1
            if done % 5000 == 0 or done == len(seeds):
                print(f"{done} graphs: {dict(tally)}", flush=True)
    sys.exit(tally["wrong"] > 0)
