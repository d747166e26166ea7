"""Fit a linear model by stochastic gradient descent, one row at a time.

With a fixed learning rate, each row pulls the parameters towards fitting that row, and each pass
ends with the pull of the last row. So the descent settles near the exact least-squares solution,
but not on it.
"""

import _path  # noqa: F401
import numpy as np

import minitheano as theano
import minitheano.tensor as T
from minitheano import optim
from models.support import plots
from models.support.command_line import (
    count,
    example_parser,
    finite,
    positive,
    run_example,
    save_results,
)

ROWS = np.array([(1, 0, 3), (1, 1, 3), (1, 2, 3), (1, 3, 2), (1, 4, 4)], dtype="float64")
TARGETS = np.array([95.364, 97.217205, 75.195834, 60.105519, 49.342380])


def main() -> None:
    parser = example_parser("linear_sgd", __doc__, plots=True)
    add = parser.add_argument
    add("--learning-rate", type=positive, default=0.01, help="size of a step")
    add("--tolerance", type=positive, default=1e-4, help="stop when the loss changes by less")
    add("--passes", type=count, default=100_000, help="most passes over the rows")
    options = parser.parse_args()

    x = T.dmatrix("x")
    y = T.dvector("y")
    theta = theano.shared(np.zeros(3), name="theta")
    loss = ((T.dot(x, theta) - y) ** 2).sum() / 2
    loss.name = "loss"

    step = theano.function([x, y], updates=optim.sgd(loss, [theta], options.learning_rate))
    total_loss = theano.function([], loss, givens={x: ROWS, y: TARGETS})

    losses: list[float] = []
    for _ in range(options.passes):
        for row, target in zip(ROWS, TARGETS, strict=True):
            step([row], [target])
        losses.append(finite(total_loss()))
        if len(losses) > 1 and abs(losses[-1] - losses[-2]) < options.tolerance:
            break

    exact = np.linalg.lstsq(ROWS, TARGETS)[0]
    least = ((ROWS @ exact - TARGETS) ** 2).sum() / 2
    print(f"Stopped after {len(losses)} passes.")
    print(f"descent: theta = {theta.get_value()}, loss {losses[-1]:.4f}")
    print(f"exact:   theta = {exact}, loss {least:.4f}")

    save_results(options.out, {"passes": len(losses), "theta": theta.get_value().tolist()})
    series = {"stochastic gradient descent": losses, "exact solution": [least] * len(losses)}
    figure = plots.curves("Least squares", "pass", "half the squared error", series, yscale="log")
    plots.save_plots(options, loss=figure)


if __name__ == "__main__":
    run_example(main)
