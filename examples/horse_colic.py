"""Predict whether a horse survives colic, by gradient ascent on the log-likelihood.

Three runs compare raw features, scaled features, and a single pass of one row at a time. The
data is by M. McLeish and M. Cecile, as P. Harrington prepared it.
"""

from pathlib import Path

import _path  # noqa: F401
import numpy as np

import minitheano as theano
import minitheano.tensor as T
from models.files import InputError
from models.support import plots
from models.support.command_line import (
    add_data_flag,
    count,
    example_parser,
    finite,
    positive,
    run_example,
    save_results,
)
from models.support.downloads import find_table
from models.support.training import Array, min_max_scaler, minibatches
from models.tables.arrays import read_arrays

FEATURES, LABEL = [str(column) for column in range(1, 22)], "22"  # the files have no header


def main() -> None:
    parser = example_parser("horse_colic", __doc__, plots=True)
    add_data_flag(parser, "folder with horseColicTraining.txt and horseColicTest.txt")
    add = parser.add_argument
    add("--raw-rate", type=positive, default=2.5e-6, help="size of a step on raw features")
    add("--raw-steps", type=count, default=4000, help="steps on raw features")
    add("--learning-rate", type=positive, default=0.005, help="size of a step on scaled features")
    add("--steps", type=count, default=500, help="steps on scaled features")
    add("--row-rate", type=positive, default=0.01, help="size of a step on one row")
    options = parser.parse_args()
    if options.data and Path(options.data).is_file():
        raise InputError("--data must be the folder that holds the training and the test file.")

    train_x, train_y = read_arrays(
        find_table("horseColicTraining.txt", options.data), FEATURES, LABEL
    )
    test_x, test_y = read_arrays(find_table("horseColicTest.txt", options.data), FEATURES, LABEL)

    x = T.dmatrix("x")
    y = T.lvector("y")
    rate = T.dscalar("rate")
    w = theano.shared(np.zeros(1 + len(FEATURES)), name="w")  # w[0] is the intercept

    p = T.nnet.sigmoid(w[0] + T.dot(x, w[1:]))
    log_likelihood = T.sum(y * T.log(p) + (1 - y) * T.log(1 - p))
    ascend = theano.function([x, y, rate], updates={w: w + rate * T.grad(log_likelihood, w)})
    evaluate = theano.function([x, y], [log_likelihood, T.sum(T.eq(p > 0.5, y))])

    curves: dict[str, list[float]] = {}
    metrics = {}

    def run(
        name: str, train: Array, test: Array, start: float, step: float, passes: int, size: int
    ) -> None:
        """Set every weight to `start`, and run gradient ascent on batches of `size` rows."""
        w.set_value(np.full_like(w.get_value(), start))
        curves[name] = []
        for _ in range(passes):
            for batch in minibatches(train, train_y, size):
                ascend(*batch, step)
                curves[name].append(finite(evaluate(train, train_y)[0]))
        right, test_right = evaluate(train, train_y)[1], evaluate(test, test_y)[1]
        metrics[f"{name.replace(' ', '_')}_test_accuracy"] = int(test_right) / len(test)
        print(
            f"{name + ':':<10}{right}/{len(train)} train, {test_right}/{len(test)} test, "
            f"log-likelihood {curves[name][-1]:.6f}"
        )

    scale = min_max_scaler(train_x)  # the test rows too are scaled by the training range
    scaled, whole = (scale(train_x), scale(test_x)), len(train_x)
    run(
        "raw", train_x, test_x, start=0, step=options.raw_rate, passes=options.raw_steps, size=whole
    )
    run("scaled", *scaled, start=0, step=options.learning_rate, passes=options.steps, size=whole)
    run("one pass", *scaled, start=1, step=options.row_rate, passes=1, size=1)

    save_results(options.out, metrics)
    by_row, axes = {"scaled": curves.pop("one pass")}, ("step", "training log-likelihood")
    plots.save_plots(
        options,
        log_likelihood=plots.curves("Horse colic, all rows at once", *axes, curves, xscale="log"),
        one_pass=plots.curves("Horse colic, one row at a time", *axes, by_row),
    )


if __name__ == "__main__":
    run_example(main)
