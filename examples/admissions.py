"""Model graduate admissions by Newton's method, with standard errors from the Hessian.

The Hessian is the gradient of the gradient. Newton's method multiplies the gradient by the inverse
of the Hessian, so it needs no learning rate and no scaling of the features. The data is from UCLA
Statistical Consulting.
"""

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
    run_example,
    save_results,
)
from models.support.downloads import find_table
from models.support.training import Array
from models.tables.arrays import read_arrays

TERMS = ["intercept", "gre", "gpa", "rank 2", "rank 3", "rank 4"]


def design(gre: Array | float, gpa: Array, rank: Array | int) -> Array:
    """The design matrix: a column for each term. Rank 1 is the baseline, so it has no column."""
    return np.column_stack(np.broadcast_arrays(1.0, gre, gpa, rank == 2, rank == 3, rank == 4))


def main() -> None:
    parser = example_parser("admissions", __doc__, plots=True)
    add_data_flag(parser, "admissions.csv, or its folder")
    parser.add_argument("--steps", type=count, default=25, help="most steps of Newton's method")
    options = parser.parse_args()

    path = find_table("admissions.csv", options.data)
    columns, admitted = read_arrays(path, ["gre", "gpa", "rank"], "admit")
    gre, gpa, rank = columns.T
    rows = design(gre, gpa, rank)
    if set(rank) != {1, 2, 3, 4} or np.linalg.matrix_rank(rows) < len(TERMS):
        raise InputError(f"{path} must have the ranks 1 to 4, and a gre and a gpa that vary.")

    x = T.dmatrix("x")
    y = T.lvector("y")
    beta = T.dvector("beta")
    p = T.nnet.sigmoid(T.dot(x, beta))
    log_likelihood = T.sum(y * T.log(p) + (1 - y) * T.log(1 - p))
    gradient = T.grad(log_likelihood, beta)
    hessian = T.stack([T.grad(gradient[k], beta) for k in range(len(TERMS))])

    derivatives = theano.function([x, y, beta], [log_likelihood, gradient, hessian])
    probability = theano.function([x, beta], p)

    coefficients = np.zeros(len(TERMS))
    for n in range(options.steps + 1):
        value, slope, curvature = derivatives(rows, admitted, coefficients)
        print(f"step {n}, log-likelihood {value:.6f}")
        step = np.linalg.lstsq(-curvature, slope, rcond=0)[0]  # to the top of the fitted parabola
        if abs(step).max() < 1e-10:
            break
        coefficients += step
    else:
        raise InputError(
            f"Newton's method has not settled after {options.steps} steps. Raise --steps. If a "
            "line separates the admitted from the rest, there is no best fit to settle on."
        )
    errors = np.sqrt(np.diag(np.linalg.inv(-curvature)))

    print(f"\n{'':<10}{'coefficient':>12}{'standard error':>16}")
    for term, coefficient, error in zip(TERMS, coefficients, errors, strict=True):
        print(f"{term:<10}{coefficient:12.6f}{error:16.6f}")
    metrics = {"coefficients": coefficients.tolist(), "standard_errors": errors.tolist()}
    save_results(options.out, {**metrics, "log_likelihood": float(value)})

    title = f"Admission at the mean GRE score, {gre.mean():.0f}"
    figure, axes = plots.new_plot(title, "grade point average", "probability of admission")
    grades = np.linspace(gpa.min(), gpa.max(), 100)
    for r in (1, 2, 3, 4):
        chance = probability(design(gre.mean(), grades, r), coefficients)
        axes.plot(grades, chance, label=f"rank {r}")
    axes.set_ylim(0, 1)
    axes.legend(title="undergraduate school", loc="upper left", ncols=2)
    plots.save_plots(options, probability=figure)


if __name__ == "__main__":
    run_example(main)
