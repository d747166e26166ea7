"""Tell from five sensors whether a room is occupied, on raw and on standardised readings.

The raw columns range from 0.003 to 2,000, so no single learning rate suits them all, and the cost
jumps up and down. Once each column is scaled to mean 0 and standard deviation 1, the cost of the
same model falls smoothly. The data is by L. Candanedo and V. Feldheim.
"""

import _path  # noqa: F401
import numpy as np

import minitheano as theano
import minitheano.tensor as T
from minitheano import optim
from models import LogisticRegression
from models.support import plots
from models.support.command_line import (
    add_data_flag,
    add_training_flags,
    example_parser,
    finite,
    positive,
    run_example,
    save_results,
)
from models.support.downloads import find_table
from models.support.training import Array, floats, mean_over, minibatches, standardiser
from models.tables.arrays import read_arrays

SENSORS = ["Temperature", "Humidity", "Light", "CO2", "HumidityRatio"]


def main() -> None:
    parser = example_parser("occupancy", __doc__, plots=True, seed=42)
    add_data_flag(parser, "datatraining.txt, or its folder")
    add_training_flags(parser, rate=0.5, epochs=50, batch_size=100)
    parser.add_argument("--raw-rate", type=positive, default=0.001, help="the rate on raw readings")
    options = parser.parse_args()

    raw, occupied = read_arrays(find_table("datatraining.txt", options.data), SENSORS, "Occupancy")
    order = np.random.RandomState(options.seed).permutation(len(raw))
    test_rows, train_rows = np.split(order, [-(-len(raw) // 4)])  # test on a quarter

    def fit(readings: Array, rate: float) -> tuple[list[float], float]:
        """Train a new model. Returns its mean cost in each epoch, and its test accuracy."""
        x = T.matrix("x")
        y = T.lvector("y")
        model = LogisticRegression(x, n_in=len(SENSORS), n_out=2)
        cost = model.negative_log_likelihood(y)
        train = theano.function([x, y], cost, updates=optim.sgd(cost, model.params, rate))
        errors = theano.function([x, y], model.errors(y))

        costs = []
        for _ in range(options.epochs):
            batches = minibatches(readings[train_rows], occupied[train_rows], options.batch_size)
            costs.append(finite(mean_over(batches, train)))
        return costs, 1 - float(errors(readings[test_rows], occupied[test_rows]))

    standardise = standardiser(raw[train_rows])
    raw_costs, raw_accuracy = fit(floats(raw), options.raw_rate)
    costs, accuracy = fit(floats(standardise(raw)), options.learning_rate)

    print(f"raw:          last cost {raw_costs[-1]:.4f}, test accuracy {raw_accuracy:.6f}")
    print(f"standardised: last cost {costs[-1]:.4f}, test accuracy {accuracy:.6f}")
    save_results(options.out, {"raw_test_accuracy": raw_accuracy, "test_accuracy": accuracy})
    series = {
        f"raw, rate {options.raw_rate:g}": raw_costs,
        f"standardised, rate {options.learning_rate:g}": costs,
    }
    figure = plots.curves("Room occupancy", "epoch", "mean cross-entropy", series, yscale="log")
    plots.save_plots(options, cost=figure)


if __name__ == "__main__":
    run_example(main)
