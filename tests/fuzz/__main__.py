"""Check random graphs for as long as asked: python -m tests.fuzz --graphs 100000"""

import argparse
import sys
from collections import Counter
from functools import partial
from multiprocessing import Pool
from random import Random

from tests.fuzz.builder import random_recipe
from tests.fuzz.checks import check
from tests.fuzz.transformed import check_transforms


def verdict(judge, seed):
    try:
        return judge(random_recipe(Random(seed)))
    except AssertionError as error:
        print(f"seed {seed}: {error}\n", flush=True)
        return "wrong"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graphs", type=int, default=10_000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, help="processes; by default one per core")
    parser.add_argument("--transforms", action="store_true", help="under vmap and checkpoint")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.graphs)
    tally = Counter()
    judged = partial(verdict, check_transforms if options.transforms else check)
    with Pool(options.jobs) as pool:
        for done, word in enumerate(pool.imap_unordered(judged, seeds, chunksize=20), 1):
            tally[word] += 1
            if done % 5000 == 0 or done == len(seeds):
                print(f"{done} graphs: {dict(tally)}", flush=True)
    sys.exit(tally["wrong"] > 0)
