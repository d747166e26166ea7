"""Put a hidden layer in front of logistic regression, and more than halve its error on MNIST.

The last layer is the `LogisticRegression` of lr_train. Its inputs are now the outputs of the hidden
layer, which is trained too. `grad` finds the gradients of both layers from a single cost.
"""

import _path  # noqa: F401
import numpy as np

import minitheano as theano
import minitheano.tensor as T
from minitheano import name_scope, optim
from models import LogisticRegression
from models.layers import HiddenLayer
from models.support import plots
from models.support.command_line import (
    add_data_flag,
    add_training_flags,
    count,
    example_parser,
    finite,
    run_example,
    save_results,
)
from models.support.training import digit_sets, mean_over, minibatches


def main() -> None:
    parser = example_parser("mlp", __doc__, plots=True, seed=0)
    add_data_flag(parser, "folder with MNIST's four IDX files")
    add_training_flags(parser, rate=0.05, epochs=8, batch_size=100)
    parser.add_argument("--hidden", type=count, default=128, help="units in the hidden layer")
    options = parser.parse_args()

    rng = np.random.RandomState(options.seed)
    train_set, valid_set, test_set = digit_sets(options.data)

    x = T.matrix("x")
    y = T.ivector("y")
    with name_scope("hidden"):
        hidden = HiddenLayer(rng, x, n_in=28 * 28, n_out=options.hidden)
    with name_scope("output"):
        output = LogisticRegression(hidden.output, n_in=options.hidden, n_out=10)
    cost = output.negative_log_likelihood(y)

    updates = optim.momentum(cost, hidden.params + output.params, options.learning_rate)
    train = theano.function([x, y], cost, updates=updates)
    errors = theano.function([x, y], output.errors(y))

    history: dict[str, list[float]] = {"training": [], "validation": []}
    for epoch in range(1, options.epochs + 1):
        batches = minibatches(*train_set, options.batch_size, rng, bar=f"epoch {epoch}")
        mean_cost = finite(mean_over(batches, train))
        history["training"].append(float(errors(*train_set)))
        history["validation"].append(error := float(errors(*valid_set)))
        print(f"epoch {epoch}, cost {mean_cost:.4f}, validation error {error:.2%}")

    test_error = float(errors(*test_set))
    print(f"Test error: {test_error:.2%}")
    save_results(options.out, {"validation_error": error, "test_error": test_error}, cost=cost)
    units = hidden.W.get_value().T[:10]
    names = [f"unit {k}" for k in range(len(units))]
    plots.save_plots(
        options,
        error=plots.curves("A hidden layer on MNIST", "epoch", "error rate", history),
        units=plots.gallery("What the first hidden units respond to", units, names, "weight"),
    )


if __name__ == "__main__":
    run_example(main)
